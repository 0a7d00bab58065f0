/* Prints figures as the GPU script reads them: a name and a number on each line. */
#include <stdio.h>

#include "timer.h"

/* The microseconds that some statements take, as the median of `count` runs. A `size` other than 0
 * joins the name. */
#define TIME(name, size, count, ...) do { \
    double samples[count]; \
    for (int sample = 0; sample < count; sample++) { \
        double before = now(); \
        __VA_ARGS__; \
        samples[sample] = now() - before; \
    } \
    printf(size ? "%s_%ld" : "%s", name, (long)(size)); \
    printf("_us %.2f\n", 1e6 * median(samples, count)); \
} while (0)
