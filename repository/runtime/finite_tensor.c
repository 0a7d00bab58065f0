#pragma once
#include "finite_tensor.h"
#include "values.c"
#include <stdarg.h>

static int recognize_finite_sides(const char *first, unsigned long size, int rank, const long *side)
{
    long i;
    if (rank == 1) return recognize_all(1, first, size, 1, 0, side[0], side[1]);
    for (i = 0; i < side[0]; i++)
        if (!recognize_finite_sides(first + i * side[1] * (long)size, size, rank - 1, side + 2)) return 0;
    return 1;
}

RECOGNIZE_API int recognize_finite_tensor(const void *first, unsigned long size, int rank, ...)
{
    long sides[2 * 20]; /* no nest has more loops */
    int used = 0;
    va_list given;
    va_start(given, rank);
    while (rank-- > 0) {
        long count = va_arg(given, long), stride = va_arg(given, long);
        if (used && sides[used - 1] == count * stride) { /* no gap: merge it into the dimension before */
            used -= 2;
            count *= sides[used];
        }
        sides[used++] = count;
        sides[used++] = stride;
    }
    va_end(given);
    return recognize_finite_sides((const char *)first, size, used / 2, sides);
}
