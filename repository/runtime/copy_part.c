#pragma once
#include "triangle.c"
#include <string.h>

/* Copies a matrix or a triangle of it. Both matrices are row-major, or both are column-major. */
static void recognize_copy_part(recognize_matrix from, recognize_matrix to, int part)
{
    int row = from.row != 1 || to.row != 1;
    long k;
    if (row && (from.col != 1 || to.col != 1)) row = to.rows > 1; /* a vector with gaps */
    for (k = 0; k < (row ? to.rows : to.cols); k++) {
        recognize_matrix line = recognize_line(to, part, row, k);
        memcpy(line.at, recognize_line(from, part, row, k).at, (size_t)(line.rows * line.size));
    }
}
