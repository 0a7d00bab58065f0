#pragma once
#include "views.c"

/* Whether one call of a BLAS can take all of v in place. */
static __inline__ int recognize_indexable(recognize_matrix v)
{
    return recognize_usable(v, (size_t)v.size)
        && (v.rows - 1) * v.row + (v.cols - 1) * v.col < RECOGNIZE_MAX_INDEX
        && (v.rows == 1 || v.row <= RECOGNIZE_MAX_INDEX / 16)
        && (v.cols == 1 || v.col <= RECOGNIZE_MAX_INDEX / 16);
}
