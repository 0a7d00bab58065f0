/* The starts and indices of a compressed matrix, whatever its element type. */
#pragma once
#include "sparse_structure.h"
#include "guard.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const void *at;
    size_t size;
} recognize_integers;

/* It has `lines` rows or columns. Its entries start at `first`, and their indices are in [low, low + width). */
typedef struct {
    recognize_integers start, index;
    long lines, first, entries, low, width;
} recognize_sparse;

/* An unsigned value that is too large for its signed type comes out negative. */
static long recognize_integer(recognize_integers array, long i)
{
    const char *at = (const char *)array.at + i * (long)array.size;
    int narrow;
    long wide;
    if (array.size == sizeof wide) {
        memcpy(&wide, at, sizeof wide);
        return wide;
    }
    memcpy(&narrow, at, sizeof narrow);
    return narrow;
}

static recognize_sparse recognize_compressed(
    long lines, const void *start, size_t start_size, const void *index, size_t index_size)
{
    recognize_sparse s;
    s.start.at = start;
    s.start.size = start_size;
    s.index.at = index;
    s.index.size = index_size;
    s.lines = lines;
    s.first = s.entries = s.low = s.width = 0;
    return s;
}

/* Fills in the extents of a matrix that has lines. False if the starts decrease, or something is negative or
 * too large for an int to count. */
static int recognize_measure_sparse(recognize_sparse *s)
{
    long end, high = -1, i;
    end = s->first = recognize_integer(s->start, 0);
    if (end < 0 || s->lines >= INT_MAX) return 0;
    for (i = 1; i <= s->lines; i++) {
        long next = recognize_integer(s->start, i);
        if (next < end) return 0;
        end = next;
    }
    s->entries = end - s->first;
    for (i = s->first; i < end; i++) {
        long index = recognize_integer(s->index, i);
        if (i == s->first || index < s->low) s->low = index;
        if (index > high) high = index;
    }
    if (s->low < 0 || high - s->low >= INT_MAX) return 0;
    s->width = high - s->low + 1;
    return s->entries < INT_MAX;
}

/* Whether no line has an index twice. False too if there is no memory to find out. */
static int recognize_distinct_indices(const recognize_sparse *s)
{
    int *last_line = (int *)calloc((size_t)s->width, sizeof(int)), distinct = last_line != NULL;
    long line, p = s->first;
    for (line = 1; distinct && line <= s->lines; line++)
        for (; p < recognize_integer(s->start, line); p++) {
            int *seen = &last_line[recognize_integer(s->index, p) - s->low];
            distinct &= *seen != line;
            *seen = (int)line;
        }
    free(last_line);
    return distinct;
}

/* The addresses of `count` elements of a vector, from element `first` on. */
static recognize_range recognize_stretch(const void *at, size_t size, long first, long count, long stride)
{
    unsigned long offset = (unsigned long)first * (unsigned long)stride * size;
    return recognize_span((unsigned long)at + offset, size, count, stride, 1, 0);
}

RECOGNIZE_API int recognize_sparse_safe(int into, long n, const void *start, unsigned long start_size,
    const void *index, unsigned long index_size, const void *value, unsigned long size, const void *indexed,
    long indexed_stride, const void *dense, long dense_stride)
{
    recognize_sparse s = recognize_compressed(n, start, start_size, index, index_size);
    recognize_range picked, swept, output;
    if ((start_size != sizeof(int) && start_size != sizeof(long))
        || (index_size != sizeof(int) && index_size != sizeof(long)) || !recognize_measure_sparse(&s))
        return 0;
    picked = recognize_stretch(indexed, size, s.low, s.width, indexed_stride);
    swept = recognize_stretch(dense, size, 0, n, dense_stride);
    output = into == RECOGNIZE_INTO_INDEXED ? picked : swept;
    return recognize_apart(output, recognize_stretch(start, start_size, 0, n + 1, 1))
        && recognize_apart(picked, swept)
        && recognize_apart(output, recognize_stretch(index, index_size, s.first, s.entries, 1))
        && recognize_apart(output, recognize_stretch(value, size, s.first, s.entries, 1))
        && recognize_distinct_indices(&s);
}
