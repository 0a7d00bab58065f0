#pragma once
#include "shared_scan.h"
#include "scan_turns.c"
#include "team.c"

RECOGNIZE_API int recognize_threads_can_scan(unsigned loop, double work, double least, int threads)
{
    int team = 1;
#ifdef _OPENMP
    if (recognize_omp_members() == 1) team = recognize_omp_threads();
#endif
    return recognize_pays(team < threads ? 0 : work, least) && recognize_scan_is_due(loop, work)
        && recognize_threads_ready();
}
