#pragma once
#include "shared_scan.h"
#include "team.c"

RECOGNIZE_API int recognize_threads_can_scan(void)
{
    int is_alone = 1;
#ifdef _OPENMP
    is_alone = recognize_omp_threads() < 2 || recognize_omp_members() > 1;
#endif
    return (!is_alone || recognize_customized) && recognize_threads_ready();
}
