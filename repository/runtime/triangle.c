#pragma once
#include "views.c"

/* A `part` of a matrix is all of it (0) or one triangle, if strict without the diagonal. */
#define RECOGNIZE_LOWER 4
#define RECOGNIZE_UPPER 8
#define RECOGNIZE_STRICT 16
#define RECOGNIZE_TRIANGLE (RECOGNIZE_LOWER | RECOGNIZE_UPPER)

/* The elements of row k (or column k, if `row` is 0) that lie in `part`, as a column vector. */
static __inline__ recognize_matrix recognize_line(recognize_matrix v, int part, int row, long k)
{
    long strict = (part & RECOGNIZE_STRICT) != 0;
    long first = part & (row ? RECOGNIZE_UPPER : RECOGNIZE_LOWER) ? k + strict : 0;
    long end = part & (row ? RECOGNIZE_LOWER : RECOGNIZE_UPPER) ? k + 1 - strict : row ? v.cols : v.rows;
    return recognize_block(row ? recognize_transposed(v) : v, first, k, end - first, 1);
}
