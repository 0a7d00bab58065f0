/* Cutting matrices into pieces that a BLAS accepts, whatever their element type. */
#pragma once
#include "views.c"

/* How many of `count` steps an int can index. A stride in bytes must fit too. */
static __inline__ long recognize_reach(long count, long stride)
{
    if (stride > RECOGNIZE_MAX_INDEX / 16) return 1;
    return count > RECOGNIZE_MAX_INDEX / stride ? RECOGNIZE_MAX_INDEX / stride : count;
}

/* Shrinks a block of v until a BLAS can index it in place or, if it is `copied`, until it fits a panel
 * whose side is that long. */
static __inline__ void recognize_fit(recognize_matrix v, int copied, long side, long *rows, long *cols)
{
    const long area = side * side;
    if (!copied) {
        *rows = recognize_reach(*rows, v.row);
        *cols = recognize_reach(*cols, v.col);
    } else if (*rows > area / *cols) {
        if (*rows > side) *rows = *cols > side ? side : area / *cols;
        if (*cols > area / *rows) *cols = area / *rows;
    }
}
