/* OpenMP reduces in any order, but the order decides whether a search finds 0.0 or -0.0. */
#pragma once
#include "merge_in_order.h"

#ifdef _OPENMP
extern int recognize_omp_team(void) __asm__("omp_get_num_threads");
#endif

RECOGNIZE_API void recognize_merge_in_order(long double *best, long double own, int search)
{
    const int is_min = search & RECOGNIZE_FIRST_MIN, keeps_last = search & RECOGNIZE_LAST_MAX;
#ifdef _OPENMP
    int turn;
#pragma omp for ordered schedule(static, 1) nowait
    for (turn = 0; turn < recognize_omp_team(); turn++)
#pragma omp ordered
#endif
    {
        const long double low = is_min ? own : *best, high = is_min ? *best : own;
        if (keeps_last ? low <= high : low < high) *best = own;
    }
}
