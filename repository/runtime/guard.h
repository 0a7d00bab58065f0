#pragma once
#include "cast.h"

#ifndef RECOGNIZE_SPAN
/* The address range of p[i * one + j * other], for i < m and j < n. */
#define RECOGNIZE_SPAN(p, m, one, n, other) \
    recognize_span(RECOGNIZE_POINTER_BITS(p), sizeof *(p), m, one, n, other)
typedef struct {
    unsigned long recognize_low, recognize_high;
} recognize_range;
#endif
/* The addresses of n elements from p on. */
#define RECOGNIZE_RUN(p, n) RECOGNIZE_SPAN(p, n, 1, 1, 0)
/* The addresses of p[low] to p[high]. */
#define RECOGNIZE_BETWEEN(p, low, high) RECOGNIZE_RUN((p) + (low), (high) + 1L - (low))

static __inline__ recognize_range recognize_widen(
    recognize_range range, unsigned long size, long count, long stride)
{
    unsigned long reach = (unsigned long)(count > 0 ? count - 1 : 0) * (unsigned long)stride * size;
    if (stride < 0) range.recognize_low += reach;
    else range.recognize_high += reach;
    return range;
}

static __inline__ recognize_range recognize_span(
    unsigned long first, unsigned long size, long m, long one, long n, long other)
{
    recognize_range range;
    range.recognize_low = first;
    range.recognize_high = first + size;
    return recognize_widen(recognize_widen(range, size, m, one), size, n, other);
}

/* Addresses are compared as signed numbers, since an overestimated range may start below zero. */
static __inline__ int recognize_apart(recognize_range one, recognize_range other)
{
    return (long)one.recognize_high <= (long)other.recognize_low
        || (long)other.recognize_high <= (long)one.recognize_low;
}

/* Whether the first range is apart from each of the others. */
static __inline__ int recognize_apart2(recognize_range one, recognize_range a, recognize_range b)
{
    return recognize_apart(one, a) && recognize_apart(one, b);
}

static __inline__ int recognize_apart3(
    recognize_range one, recognize_range a, recognize_range b, recognize_range c)
{
    return recognize_apart2(one, a, b) && recognize_apart(one, c);
}

static __inline__ int recognize_apart4(
    recognize_range one, recognize_range a, recognize_range b, recognize_range c, recognize_range d)
{
    return recognize_apart2(one, a, b) && recognize_apart2(one, c, d);
}
