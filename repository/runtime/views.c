/* Other views of a matrix, whatever its element type, and whether a BLAS accepts one. */
#pragma once
#include "matrix.c"

#ifndef RECOGNIZE_MAX_INDEX
#define RECOGNIZE_MAX_INDEX 0x40000000L /* BLAS counts and indexes in int */
#endif
#ifndef RECOGNIZE_PANEL
#define RECOGNIZE_PANEL 512L /* a copy holds at most the square of this many elements */
#endif

/* Up to rows x cols elements, from (i, j) on. */
static __inline__ recognize_matrix recognize_block(recognize_matrix v, long i, long j, long rows, long cols)
{
    return recognize_view((char *)v.at + (i * v.row + j * v.col) * v.size, (size_t)v.size,
        rows < v.rows - i ? rows : v.rows - i, cols < v.cols - j ? cols : v.cols - j, v.row, v.col,
        v.conjugate);
}

/* The same elements, with the rows (down = -1) or the columns (across = -1) in reverse. */
static recognize_matrix recognize_reversed(recognize_matrix v, long down, long across)
{
    void *at = recognize_block(v, down < 0 ? v.rows - 1 : 0, across < 0 ? v.cols - 1 : 0, 1, 1).at;
    return recognize_view(at, (size_t)v.size, v.rows, v.cols, down * v.row, across * v.col, v.conjugate);
}

/* A matrix shaped and ordered like v, without gaps. */
static recognize_matrix recognize_dense(recognize_matrix v, void *at, size_t size)
{
    return recognize_along_rows(v) ? recognize_view(at, size, v.rows, v.cols, v.cols, 1, 0)
                                   : recognize_view(at, size, v.rows, v.cols, 1, v.rows, 0);
}

/* Whether a BLAS routine for elements of this size accepts v in place. Such a matrix is called usable. */
static __inline__ int recognize_usable(recognize_matrix v, size_t size)
{
    return (size_t)v.size == size && !v.conjugate
        && ((v.row == 1 && v.col >= v.rows) || (v.col == 1 && v.row >= v.cols));
}
