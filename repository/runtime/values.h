#pragma once
#include "unit.h"

/* Tests of the elements p[i * one + j * other], for i < m and j < n. A line is a row or a column. */
#define RECOGNIZE_ALL_NONZERO(p, m, one, n, other) recognize_all(0, p, sizeof *(p), m, one, n, other)
#define RECOGNIZE_ALL_FINITE(p, m, one, n, other) recognize_all(1, p, sizeof *(p), m, one, n, other)
#define RECOGNIZE_ALL_LINES_USED(p, m, one, n, other) recognize_lines_used(0, p, sizeof *(p), m, one, n, other)
RECOGNIZE_API int recognize_all(int, const void *, unsigned long, long, long, long, long);
RECOGNIZE_API int recognize_lines_used(
    const unsigned long *, const void *, unsigned long, long, long, long, long);
