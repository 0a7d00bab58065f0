/* Seeded data for tensors.c and sparse.c. Values are small integers, so every sum is exact. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "seeded.h"

static double factor(void) {
    static const double odd[] = {0, 0, INFINITY, NAN}, usual[] = {1, 1, -1, 2, 0.5};
    return one_in(5) ? odd[below(4)] : usual[below(5)];
}

/* Exactly `length` elements, so that the sanitizer sees any other access. */
static ELEMENT *numbers(long length, int spoiled) {
    ELEMENT *block = malloc((size_t)length * sizeof *block);
    for (long i = 0; i < length; i++) block[i] = (ELEMENT)(below(7) - 3);
    if (spoiled && length) block[below(length)] = one_in(2) ? NAN : INFINITY;
    return block;
}

static ELEMENT *duplicate(const ELEMENT *block, long length) {
    return memcpy(numbers(length, 0), block, (size_t)length * sizeof *block);
}

static void compare(const ELEMENT *found, const ELEMENT *expected, long length, long trial) {
    for (long i = 0; i < length; i++)
        if (isfinite(expected[i]) ? found[i] != expected[i] : isfinite(found[i])) {
            printf("trial %ld, element %ld: %g, not %g\n", trial, i, (double)found[i],
                   (double)expected[i]);
            exit(1);
        }
}
