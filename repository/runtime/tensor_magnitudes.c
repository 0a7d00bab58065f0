#pragma once
#include "tensor_magnitudes.h"
#include "magnitudes.c"

static void recognize_include_tensor(
    recognize_bounds *b, const char *first, unsigned long size, int lower, int rank, const long *side)
{
    long i;
    if (rank == 2) recognize_include_matrix(b, first, size, lower, side[0], side[1], side[2], side[3]);
    for (i = 0; rank > 2 && i < side[0]; i++)
        recognize_include_tensor(b, first + i * side[1] * (long)size, size, lower, rank - 1, side + 2);
}

RECOGNIZE_API recognize_bounds recognize_tensor_bounds(
    const void *first, unsigned long size, int lower, int rank, ...)
{
    recognize_bounds b = RECOGNIZE_NO_BOUNDS;
    long sides[2 * 21] = {0}; /* no nest has more loops */
    int i;
    va_list given;
    va_start(given, rank);
    for (i = 0; i < 2 * rank; i++) sides[i] = va_arg(given, long);
    va_end(given);
    recognize_include_tensor(&b, (const char *)first, size, lower, rank, sides);
    return b;
}
