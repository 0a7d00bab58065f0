#pragma once
#include <stdlib.h>

/* Element (i, j) has `size` bytes and lies i * row + j * col elements after `at`. */
typedef struct {
    void *at;
    long rows, cols, row, col;
    int size, conjugate;
} recognize_matrix;

static __inline__ recognize_matrix recognize_view(
    const void *at, size_t size, long rows, long cols, long row, long col, int conjugate)
{
    recognize_matrix v;
    (void)sizeof(char[sizeof(long) >= sizeof(void *) ? 1 : -1]); /* a long must hold any offset */
    v.at = (void *)(size_t)at;
    v.rows = rows;
    v.cols = cols;
    /* The stride of a dimension of one is free: choose the one that BLAS expects. */
    v.row = rows != 1 ? row : col == 1 ? cols : 1;
    v.col = cols != 1 ? col : v.row == 1 ? rows : 1;
    v.size = (int)size;
    v.conjugate = conjugate;
    return v;
}

static __inline__ recognize_matrix recognize_transposed(recognize_matrix v)
{
    return recognize_view(v.at, (size_t)v.size, v.cols, v.rows, v.col, v.row, v.conjugate);
}

/* Whether neighbors in a row are closer in memory than neighbors in a column. */
static __inline__ int recognize_along_rows(recognize_matrix v)
{
    return v.cols > 1 && (v.rows == 1 || labs(v.col) < labs(v.row));
}
