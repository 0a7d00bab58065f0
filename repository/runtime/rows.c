#pragma once
#include "rows.h"
#include "scratch.c"
#include "worthwhile.c"
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

RECOGNIZE_API int recognize_rows_open(recognize_rows *rows, long count, long width, unsigned long size)
{
    if (count <= 0 || width <= 0) return 0;
    rows->recognize_count = count;
    rows->recognize_size = size;
    rows->recognize_bytes = (unsigned long)width * size;
    rows->recognize_at = (unsigned long *)malloc(2 * (unsigned long)count * sizeof(unsigned long));
    return rows->recognize_at != NULL;
}

static int recognize_by_address(const void *one, const void *other)
{
    unsigned long left = *(const unsigned long *)one, right = *(const unsigned long *)other;
    return (left > right) - (left < right);
}

static const unsigned long *recognize_rows_in_order(recognize_rows *rows)
{
    unsigned long count = (unsigned long)rows->recognize_count, *at = rows->recognize_at, i = 1;
    if (rows->recognize_sorted) return rows->recognize_sorted;
    while (i < count && at[i - 1] <= at[i]) i++;
    if (i < count) { /* most programs allocate their rows in order */
        at = (unsigned long *)memcpy(at + count, at, count * sizeof *at);
        qsort(at, count, sizeof *at, recognize_by_address);
    }
    return rows->recognize_sorted = at;
}

RECOGNIZE_API int recognize_rows_distinct(recognize_rows *rows)
{
    const unsigned long *at = recognize_rows_in_order(rows);
    long i;
    for (i = 1; i < rows->recognize_count; i++)
        if (at[i] - at[i - 1] < rows->recognize_bytes) return 0;
    return 1;
}

#define RECOGNIZE_ENDS_BEFORE(row) ((long)(at[row] + rows->recognize_bytes) <= (long)range.recognize_low)

RECOGNIZE_API int recognize_rows_avoid_near(recognize_rows *rows, recognize_range range, long *place)
{
    const unsigned long *at = recognize_rows_in_order(rows);
    long low = *place, high = rows->recognize_count;
    if (low > 0 && !RECOGNIZE_ENDS_BEFORE(low - 1)) high = low - 1, low = 0;
    else if (low + 1 < high && !RECOGNIZE_ENDS_BEFORE(low + 1)) high = low + 1;
    while (low < high) { /* to the first row that ends after the range starts */
        long middle = low + (high - low) / 2;
        if (RECOGNIZE_ENDS_BEFORE(middle)) low = middle + 1;
        else high = middle;
    }
    *place = low;
    return low == rows->recognize_count || (long)range.recognize_high <= (long)at[low];
}

RECOGNIZE_API int recognize_rows_avoid(recognize_rows *rows, recognize_range range)
{
    long place = 0;
    return recognize_rows_avoid_near(rows, range, &place);
}

RECOGNIZE_API int recognize_rows_apart(recognize_rows *rows, const recognize_rows *others)
{
    long i, place = 0;
    for (i = 0; i < others->recognize_count; i++) {
        recognize_range row = recognize_span(others->recognize_at[i], others->recognize_bytes, 1, 0, 1, 0);
        if (!recognize_rows_avoid_near(rows, row, &place)) return 0;
    }
    return 1;
}

/* Evenly spaced rows are used where they are. Others are copied, if each element is used often. */
RECOGNIZE_API int recognize_rows_reserve(recognize_rows *rows, double work)
{
    const unsigned long *at = rows->recognize_at;
    long i, count = rows->recognize_count, size = (long)rows->recognize_size;
    long width = (long)rows->recognize_bytes / size;
    long gap = count > 1 ? (long)(at[1] - at[0]) : (long)rows->recognize_bytes;
    for (i = 1; i < count && (long)(at[i] - at[i - 1]) == gap; i++) continue;
    if (i == count && gap % size == 0) {
        rows->recognize_data = (void *)at[0];
        rows->recognize_stride = gap / size;
        return 1;
    }
    if (!recognize_worthwhile(work >= 4 * (double)count * (double)width ? work : 0)) return 0;
    rows->recognize_copy = recognize_take_scratch((unsigned long)count * rows->recognize_bytes);
    rows->recognize_data = rows->recognize_copy;
    rows->recognize_stride = width;
    return rows->recognize_copy != NULL;
}

RECOGNIZE_API int recognize_rows_reserve_all(double work, int count, ...)
{
    va_list tables;
    va_start(tables, count);
    while (count > 0 && recognize_rows_reserve(va_arg(tables, recognize_rows *), work)) count--;
    va_end(tables);
    return count == 0;
}

RECOGNIZE_API void recognize_rows_pack(const recognize_rows *rows)
{
    char *copy = (char *)rows->recognize_copy;
    long i;
    for (i = 0; copy && i < rows->recognize_count; i++, copy += rows->recognize_bytes)
        memcpy(copy, (const void *)rows->recognize_at[i], rows->recognize_bytes);
}

RECOGNIZE_API void recognize_rows_unpack(const recognize_rows *rows)
{
    const char *copy = (const char *)rows->recognize_copy;
    long i;
    for (i = 0; copy && i < rows->recognize_count; i++, copy += rows->recognize_bytes)
        memcpy((void *)rows->recognize_at[i], copy, rows->recognize_bytes);
}

RECOGNIZE_API void recognize_rows_close(recognize_rows *rows)
{
    if (!rows->recognize_at) return;
    free(rows->recognize_at);
    if (rows->recognize_copy) recognize_return_scratch(rows->recognize_copy);
}
