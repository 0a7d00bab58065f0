#pragma once
#include "row_values.h"
#include "rows.c"
#include "values.c"

RECOGNIZE_API int recognize_rows_all(int test, const recognize_rows *rows)
{
    unsigned long size = rows->recognize_size;
    long i, width = (long)(rows->recognize_bytes / size);
    if (test == 2) return recognize_lines_used(rows->recognize_at, 0, size, rows->recognize_count, 0, width, 1);
    for (i = 0; i < rows->recognize_count; i++)
        if (!recognize_all(test, (const void *)rows->recognize_at[i], size, 1, 0, width, 1)) return 0;
    return 1;
}
