#pragma once
#include "row_parts.h"
#include "rows.c"
#include <string.h>

/* Packs or unpacks `count` elements, which lie `step` apart in the packed copy from the offset `start` on. */
static void recognize_rows_move(const recognize_rows *rows, int unpack, long start, long count, long step)
{
    long width = rows->recognize_stride, size = (long)rows->recognize_size, i, run = 1;
    if (count > 0 && step < 0) start += (count - 1) * step, step = -step;
    if (step == 1 && start % width + count <= width) run = count;
    for (i = 0; i < count; i += run, start += step) {
        char *copy = (char *)rows->recognize_copy + start * size;
        char *home = (char *)rows->recognize_at[start / width] + start % width * size;
        memcpy(unpack ? home : copy, unpack ? copy : home, (size_t)(run * size));
    }
}

static void recognize_rows_move_part(
    int unpack, const recognize_rows *rows, int part, const void *first, long m, long down, long n, long across)
{
    long i, origin;
    if (!rows->recognize_copy) return;
    origin = ((const char *)first - (const char *)rows->recognize_copy) / (long)rows->recognize_size;
    if (n == 1 || down == 1 || down == -1) /* a column lies together in memory */
        for (i = 0; i < n; i++) {
            long from = part == RECOGNIZE_PACK_LOWER ? i : part == RECOGNIZE_PACK_STRICT ? i + 1 : 0;
            long end = part == RECOGNIZE_PACK_UPPER ? i + 1 : m;
            recognize_rows_move(rows, unpack, origin + from * down + i * across, end - from, down);
        }
    else
        for (i = 0; i < m; i++) {
            long from = part == RECOGNIZE_PACK_UPPER ? i : 0;
            long end = part == RECOGNIZE_PACK_LOWER ? i + 1 : part == RECOGNIZE_PACK_STRICT ? i : n;
            recognize_rows_move(rows, unpack, origin + i * down + from * across, end - from, across);
        }
}

RECOGNIZE_API void recognize_rows_pack_part(
    const recognize_rows *rows, int part, const void *first, long m, long down, long n, long across)
{
    recognize_rows_move_part(0, rows, part, first, m, down, n, across);
}

RECOGNIZE_API void recognize_rows_unpack_part(
    const recognize_rows *rows, int part, const void *first, long m, long down, long n, long across)
{
    recognize_rows_move_part(1, rows, part, first, m, down, n, across);
}
