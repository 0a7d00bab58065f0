/* What keeps OpenMP's workers from showing: in errno, floating-point state, signals and fork. */
#pragma once
#include "fenv.c"
#include "signals.c"
#include <errno.h>
#include <pthread.h>

static int recognize_is_child;

#ifdef _OPENMP
/* clang's <omp.h> is no C89, and a program may have stubs under these names. */
extern int recognize_omp_thread(void) __asm__("omp_get_thread_num");
extern int recognize_omp_members(void) __asm__("omp_get_num_threads");
extern int recognize_omp_threads(void) __asm__("omp_get_max_threads");
extern int recognize_omp_pause(int) __asm__("omp_pause_resource_all");

static __thread int recognize_team_size, recognize_team_modes; /* when it was last checked */

/* Clears this thread's floating-point flags and returns them, then raises `raised`. */
static int recognize_swap_flags(int raised)
{
#ifdef __x86_64__
    unsigned short x87;
    unsigned sse = __builtin_ia32_stmxcsr();
    __asm__ __volatile__("fnstsw %0; fnclex" : "=m"(x87));
    __builtin_ia32_ldmxcsr((sse & ~0x3fu) | (unsigned)raised);
    return (int)((sse | x87) & 0x3fu);
#else
    int flags = fetestexcept(FE_ALL_EXCEPT);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(raised);
    return flags;
#endif
}

/* Whether the workers would compute as the caller does. The first call starts them. */
static int recognize_workers_ready(void)
{
    int modes = RECOGNIZE_FP_MODES(), error = errno, others = 0, size, members = 0, workers = 0;
    if (recognize_is_child || !RECOGNIZE_FP_DEFAULT(modes)) return 0;
    size = recognize_omp_threads();
    if (size != recognize_team_size || modes != recognize_team_modes) {
#pragma omp parallel reduction(+ : others, members, workers)
        {
            members++;
            if (recognize_omp_thread() > 0 && recognize_omp_members() > 1) {
                workers++;
                recognize_block_signals(NULL);
                recognize_swap_flags(0);
                errno = 0;
                others += RECOGNIZE_FP_MODES() != modes;
            }
        }
        /* A loop is split by those two functions. With stubs for them, each thread would run all of it. */
        others += workers != members - 1;
        recognize_team_size = others ? -1 : size;
        recognize_team_modes = modes;
    }
    errno = error;
    return !others;
}

#endif

/* libgomp hangs in a child whose parent had workers, so they are ended first. */
static void recognize_before_fork(void)
{
#ifdef _OPENMP
#if __GNUC__ >= 9 && !defined __clang__
    if (recognize_team_size) recognize_omp_pause(1);
#endif
    recognize_team_size = 0;
#endif
}

/* The program's own pragmas may have started workers too. */
static void recognize_in_child(void)
{
    recognize_is_child = 1;
}

__attribute__((__constructor__(101))) static void recognize_watch_forks(void)
{
    pthread_atfork(recognize_before_fork, NULL, recognize_in_child);
}
