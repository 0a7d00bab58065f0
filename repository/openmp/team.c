/* What a parallel loop calls before and after its pragma.
 * A compiler splits a loop by calling these, so a program's stubs would give each thread all of it.
 * Library symbols: omp_get_num_threads omp_get_thread_num */
#pragma once
#include "team.h"
#include "blas_pool.c"
#include "settings.c"
#include "workers.c"
#include <errno.h>
#include <stdio.h>

#ifdef _OPENMP
RECOGNIZE_API int recognize_threads_ready(void)
{
    return recognize_workers_ready();
}

RECOGNIZE_API void recognize_threads_clear(void)
{
    int error = errno;
#pragma omp parallel
    if (recognize_omp_thread() > 0) {
        recognize_swap_flags(0);
        errno = 0;
    }
    errno = error;
}

RECOGNIZE_API void recognize_threads_done(void)
{
    int flags = 0, error = errno, domain = 0, range = 0; /* the last worker to have set each */
#pragma omp parallel reduction(| : flags) reduction(max : domain, range)
    {
        flags = recognize_swap_flags(0);
        if (errno == EDOM) domain = recognize_omp_thread();
        if (errno == ERANGE) range = recognize_omp_thread();
        errno = 0;
    }
    recognize_swap_flags(flags);
    errno = domain > range ? EDOM : range ? ERANGE : error;
}
#else
RECOGNIZE_API int recognize_threads_ready(void)
{
    return 1;
}
RECOGNIZE_API void recognize_threads_clear(void) {}
RECOGNIZE_API void recognize_threads_done(void) {}
#endif

RECOGNIZE_API void recognize_log_threads(const char *place)
{
    if (recognize_logging) fprintf(stderr, "recognize: %s -> omp parallel for\n", place);
}

RECOGNIZE_API int recognize_threads(const char *place)
{
    if (!recognize_threads_ready()) return 0;
    recognize_log_threads(place);
    return 1;
}

RECOGNIZE_API int recognize_threads_gain(double work, double threshold)
{
    if (recognize_customized) return work >= recognize_min_work;
    return work >= 500 * threshold || !recognize_program_uses_pool();
}
