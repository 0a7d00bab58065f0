#pragma once
#include "row_magnitudes.h"
#include "rows.c"
#include "magnitudes.c"

RECOGNIZE_API recognize_bounds recognize_rows_bounds(const recognize_rows *rows, unsigned long size)
{
    recognize_bounds b = RECOGNIZE_NO_BOUNDS;
    long i, width = (long)(rows->recognize_bytes / size);
    for (i = 0; i < rows->recognize_count; i++)
        recognize_include_matrix(&b, (const void *)rows->recognize_at[i], size, 0, 1, 0, width, 1);
    return b;
}
