#pragma once
#include "shared_scan.h"
#include "scan_turns.c"
#include "team.c"

RECOGNIZE_API int recognize_threads_can_scan(unsigned loop, double work, double least)
{
    int is_alone = 1;
#ifdef _OPENMP
    is_alone = recognize_omp_threads() < 2 || recognize_omp_members() > 1;
#endif
    return recognize_pays(is_alone ? 0 : work, least) && recognize_scan_is_due(loop, work)
        && recognize_threads_ready();
}
