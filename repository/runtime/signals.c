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
