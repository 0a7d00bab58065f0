/* The clock of the trials, in nanoseconds. */
#pragma once
#include <time.h>

static long long recognize_clock_cost;

static long long recognize_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

__attribute__((__constructor__(102))) static void recognize_time_the_clock(void)
{
    int i;
    for (i = 0; i < 100; i++) {
        long long start = recognize_now(), cost = recognize_now() - start;
        if (i == 0 || cost < recognize_clock_cost) recognize_clock_cost = cost;
    }
}

static void recognize_keep_best(long long *best, long long time)
{
    time = time > recognize_clock_cost ? time - recognize_clock_cost : 1;
    if (!*best || time < *best) *best = time;
}
