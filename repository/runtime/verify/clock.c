/* The clock of the timed runs, in nanoseconds. */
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

static long long recognize_since(long long start)
{
    long long time = recognize_now() - start - recognize_clock_cost;
    return time > 0 ? time : 1;
}
