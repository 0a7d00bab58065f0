/* A routine may reorder the loop's products only if none can then overflow or underflow. This tests that. */
#pragma once
#include "magnitudes.h"
#include <stdarg.h>

#define RECOGNIZE_NO_BOUNDS {1, 2, 1}
#define RECOGNIZE_LEAST(size) ((size) == sizeof(float) ? (long double)__FLT_MIN__ : (long double)__DBL_MIN__)
/* It leaves room for a sum of 10^12 terms. */
#define RECOGNIZE_MOST(size) (1e-12L / RECOGNIZE_LEAST(size))

/* Widens b with a margin, so that few values change it. A NaN is ignored: it gives NaN in any order. */
static void recognize_include(recognize_bounds *b, long double value)
{
    value = __builtin_fabsl(value);
    if (value > b->recognize_most) b->recognize_most = (double)(2 * value);
    if (value < b->recognize_least && value > 0) b->recognize_least = (double)(value / 4);
    if (b->recognize_least <= 0) b->recognize_most = __builtin_inf(); /* no double is so small */
}

#ifdef __AVX__
#define RECOGNIZE_REGISTER 32
#else
#define RECOGNIZE_REGISTER 16
#endif

/* Widens b to include the vector x. Each block is first tested with SIMD, since few have
 * a value outside b. Masks are held as ints, since gcc splits up those of 64 bits under SSE2. */
#define RECOGNIZE_INCLUDE_VECTOR(real) \
    typedef real lanes __attribute__((__vector_size__(RECOGNIZE_REGISTER), __aligned__(1), __may_alias__)); \
    typedef int bits __attribute__((__vector_size__(RECOGNIZE_REGISTER))); \
    const long width = sizeof(lanes) / sizeof *x; \
    const lanes zero = {0}; \
    const bits sign = (bits)(zero + 1) ^ (bits)(zero - 1); \
    long first, end, i, k; \
    for (first = 0; first < n; first = end) { \
        const real least = (real)b->recognize_least, most = (real)b->recognize_most; \
        bits outside = {0}; \
        end = n - first < 256 ? n : first + 256; \
        for (i = first; stride == 1 && i + width <= end; i += width) { \
            lanes v = (lanes)((bits) * (const lanes *)(x + i) & ~sign); \
            outside |= (bits)(v > most) | ((bits)(v < least) & (bits)(v > zero)); \
        } \
        for (k = 0; k < (long)(sizeof outside / sizeof(int)); k++) i = outside[k] ? first : i; \
        for (; i < end; i++) { \
            real v = (real)__builtin_fabs(x[i * stride]); \
            if (v > most || (v < least && v > 0)) recognize_include(b, v); \
        } \
    }

static void recognize_sinclude(recognize_bounds *b, const float *x, long n, long stride)
{
    RECOGNIZE_INCLUDE_VECTOR(float)
}

static void recognize_dinclude(recognize_bounds *b, const double *x, long n, long stride)
{
    RECOGNIZE_INCLUDE_VECTOR(double)
}

static void recognize_include_matrix(
    recognize_bounds *b, const void *first, unsigned long size, int lower, long m, long one, long n, long other)
{
    int turned = n == 1 || (one == 1 && m > 1); /* the inner loop takes the unit stride */
    long lines = turned ? n : m, across = turned ? other : one;
    long length = turned ? m : n, along = turned ? one : other, line, i;
    if (!lower && lines > 0 && across == length * along) length *= lines, lines = 1;
    for (line = 0; line < lines; line++) {
        long start = lower && turned ? line : 0, count = (lower && !turned ? line + 1 : length) - start;
        long at = line * across + start * along;
        if (size == sizeof(float)) recognize_sinclude(b, (const float *)first + at, count, along);
        else if (size == sizeof(double)) recognize_dinclude(b, (const double *)first + at, count, along);
        else
            for (i = 0; i < count; i++) recognize_include(b, ((const long double *)first)[at + i * along]);
    }
}

RECOGNIZE_API recognize_bounds recognize_bounds_of(
    const void *first, unsigned long size, int lower, long m, long one, long n, long other)
{
    recognize_bounds b = RECOGNIZE_NO_BOUNDS;
    recognize_include_matrix(&b, first, size, lower, m, one, n, other);
    return b;
}

RECOGNIZE_API recognize_bounds recognize_factor(long double real, long double imaginary)
{
    recognize_bounds b = RECOGNIZE_NO_BOUNDS;
    recognize_include(&b, real);
    recognize_include(&b, imaginary);
    return b;
}

RECOGNIZE_API recognize_bounds recognize_twice(recognize_bounds b)
{
    b.recognize_uses = 2;
    return b;
}

/* No partial product may overflow. One may underflow only if no large factor can follow it. */
RECOGNIZE_API int recognize_in_range(unsigned long size, int count, ...)
{
    long double least = 1, most = 1, needed = 0;
    va_list factors;
    va_start(factors, count);
    while (count-- > 0) {
        recognize_bounds b = va_arg(factors, recognize_bounds);
        while (b.recognize_uses-- > 0) least *= b.recognize_least, most *= b.recognize_most;
        if (b.recognize_most > 2 && b.recognize_least > needed) needed = b.recognize_least;
    }
    va_end(factors);
    return most <= RECOGNIZE_MOST(size) && least >= needed * RECOGNIZE_LEAST(size);
}
