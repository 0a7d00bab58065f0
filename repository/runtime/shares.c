#pragma once
#include "shares.h"
#include "settings.c"
#include <pthread.h>

#ifdef _OPENMP
extern int recognize_omp_most_threads(void) __asm__("omp_get_max_threads");
#endif

/* As many as fit the budget of bytes, or 0 if that is too few. */
static long recognize_shares_within(long fewest, long most, long trips, double bytes, double budget)
{
    if (most > trips) most = trips;
    if ((double)most * bytes > budget) most = (long)(budget / bytes);
    return most >= fewest || (recognize_customized && most > 0) ? most : 0;
}

/* One thread merges all the copies, at about an operation a byte, and that may take half the time of
 * a share. With nothing to copy, there are enough shares to balance uneven ones. */
RECOGNIZE_API int recognize_thread_shares(long *shares, long trips, double work, double bytes)
{
    long threads = 1;
#ifdef _OPENMP
    threads = recognize_omp_most_threads();
#endif
    while (!recognize_customized && threads > 1 && 2.0 * (double)(threads * threads) * bytes > work) threads--;
    *shares = recognize_shares_within(2, bytes > 0 ? threads : 16 * threads, trips, bytes, 0x4000000);
    return *shares > 0;
}

/* A device needs many threads. Merging may take an eighth of the original's time. */
RECOGNIZE_API int recognize_device_shares(long *shares, long trips, double work, double bytes)
{
    const double budget = work / 8 < 0x10000000 && !recognize_customized ? work / 8 : 0x10000000;
    *shares = recognize_shares_within(1024, 16384, trips, bytes, budget);
    return *shares > 0;
}

static pthread_mutex_t recognize_bins_mutex = PTHREAD_MUTEX_INITIALIZER;

RECOGNIZE_API int recognize_lock_bins(void)
{
    pthread_mutex_lock(&recognize_bins_mutex);
    return 1;
}

RECOGNIZE_API int recognize_unlock_bins(void)
{
    pthread_mutex_unlock(&recognize_bins_mutex);
    return 0;
}
