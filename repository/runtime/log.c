#pragma once
#include "settings.c"
#include <stdio.h>

/* Prints the last `rank` of a call's sizes, and the path that it took. */
static void recognize_log(const char *name, int rank, long m, long n, long k, const char *path)
{
    if (rank == 1) fprintf(stderr, "recognize: %s %ld -> %s\n", name, k, path);
    if (rank == 2) fprintf(stderr, "recognize: %s %ldx%ld -> %s\n", name, n, k, path);
    if (rank == 3) fprintf(stderr, "recognize: %s %ldx%ldx%ld -> %s\n", name, m, n, k, path);
}
