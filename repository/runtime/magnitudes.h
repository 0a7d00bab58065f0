#pragma once
#include "unit.h"

#ifndef RECOGNIZE_ELEMENTS
/* Bounds on the nonzero magnitudes of a factor, and how often a product uses it. */
typedef struct {
    double recognize_least, recognize_most;
    int recognize_uses;
} recognize_bounds;
#define RECOGNIZE_ELEMENTS(p, m, one, n, other) recognize_bounds_of(p, sizeof *(p), 0, m, one, n, other)
#define RECOGNIZE_TRIANGLE_ELEMENTS(p, n, one, other) recognize_bounds_of(p, sizeof *(p), 1, n, one, n, other)
#endif
RECOGNIZE_API recognize_bounds recognize_bounds_of(const void *, unsigned long, int, long, long, long, long);
RECOGNIZE_API recognize_bounds recognize_factor(long double, long double);
RECOGNIZE_API recognize_bounds recognize_twice(recognize_bounds);
/* Given the size of a type, a count and that many bounds: whether the product is in range in any order. */
RECOGNIZE_API int recognize_in_range(unsigned long, int, ...);
