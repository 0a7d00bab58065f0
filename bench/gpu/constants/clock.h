/* Prints figures as the GPU script reads them: a name and a number on each line. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *one, const void *other)
{
    double left = *(const double *)one, right = *(const double *)other;
    return (left > right) - (left < right);
}

/* The microseconds that some statements take, as the median of `count` runs. A `size` other than 0
 * joins the name. */
#define TIME(name, size, count, ...) do { \
    double samples[count]; \
    for (int sample = 0; sample < count; sample++) { \
        double before = now(); \
        __VA_ARGS__; \
        samples[sample] = now() - before; \
    } \
    qsort(samples, count, sizeof *samples, ascending); \
    printf(size ? "%s_%ld" : "%s", name, (long)(size)); \
    printf("_us %.2f\n", 1e6 * samples[count / 2]); \
} while (0)
