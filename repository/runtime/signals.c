/* A signal that is sent to the process must go to one of the program's own threads. */
#pragma once
#include <signal.h>

/* Blocks all signals but faults while `start` creates threads, which inherit that; if it is null, for good. */
static void recognize_block_signals(int (*start)(void))
{
#ifdef SIG_BLOCK
    sigset_t set, old;
    sigfillset(&set);
    sigdelset(&set, SIGSEGV), sigdelset(&set, SIGBUS), sigdelset(&set, SIGFPE), sigdelset(&set, SIGILL);
    sigprocmask(SIG_BLOCK, &set, &old);
    if (start) (*start)(), sigprocmask(SIG_SETMASK, &old, 0);
#else
    extern int sigblock(int), sigsetmask(int); /* a strict -std= hides sigset_t */
    int old = sigblock(~(1 << (SIGSEGV - 1) | 1 << (SIGFPE - 1) | 1 << (SIGILL - 1)));
    if (start) (*start)(), sigsetmask(old);
#endif
}

/* OpenBLAS starts its threads as it is loaded, so they are restarted with signals blocked. Only an
 * executable does so: a shared library may be loaded while those threads are at work. */
#if defined __ELF__ && (defined __PIE__ || !defined __PIC__)
extern int recognize_stop_blas(void) __asm__("blas_thread_shutdown_") __attribute__((__weak__));
extern int recognize_start_blas(void) __asm__("blas_thread_init") __attribute__((__weak__));

__attribute__((__constructor__(101))) static void recognize_restart_blas(void)
{
    if (!recognize_stop_blas || !recognize_start_blas) return;
    recognize_stop_blas();
    recognize_block_signals(recognize_start_blas);
}
#endif
