#pragma once
#include "block_width.h"
#include "workers.c"

RECOGNIZE_API long recognize_block_width(long trips, long widest)
{
    long threads = 1, rounds;
#ifdef _OPENMP
    threads = recognize_omp_threads();
#endif
    rounds = (trips - 1) / (threads * widest) + 1;
    return ((trips - 1) / (threads * rounds) / 8 + 1) * 8; /* whole cache lines */
}
