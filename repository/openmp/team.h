#pragma once
#include "pays.h"
#include "unit.h"

/* Whether threads would compute as the caller does: not after a fork, or in another rounding mode. */
RECOGNIZE_API int recognize_threads_ready(void);
/* Under RECOGNIZE_LOG, says that the loop at this place is about to be shared among threads. */
RECOGNIZE_API void recognize_log_threads(const char *);
/* A guard's last test: `recognize_threads_ready`, and if that passes, the log. */
RECOGNIZE_API int recognize_threads(const char *);
/* Drops the errno and the floating-point flags that other parallel regions have left in workers. */
RECOGNIZE_API void recognize_threads_clear(void);
/* Gives the caller the errno and the floating-point flags that its threads have set. */
RECOGNIZE_API void recognize_threads_done(void);
/* The rest of `recognize_threads_pay`. Beside the program's own BLAS threads, only a very long loop pays. */
RECOGNIZE_API int recognize_threads_gain(double, double);

/* clang warns of each `omp simd` that it cannot follow. Such a loop is still right. */
#ifdef __clang__
#define RECOGNIZE_SIMD_IS_A_HINT _Pragma("clang diagnostic ignored \"-Wpass-failed\"")
#else
#define RECOGNIZE_SIMD_IS_A_HINT
#endif

/* Whether a loop is worth threads. */
static __inline__ int recognize_threads_pay(double work, double threshold)
{
    return __builtin_expect(recognize_pays(work, threshold), 0) && recognize_threads_gain(work, threshold);
}
