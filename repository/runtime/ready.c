#pragma once
#include "blocks.c"

/* Whether v needs neither copying nor cutting up, as is usual. */
static __inline__ int recognize_ready(recognize_matrix v)
{
    return recognize_usable(v, (size_t)v.size)
        && (v.rows - 1) * v.row + (v.cols - 1) * v.col < RECOGNIZE_MAX_INDEX / 16;
}
