#pragma once
#include "values.h"

#define RECOGNIZE_TEST_LINE(type) \
    for (j = 0; j < n; j++) \
    failed |= finite ? !(RECOGNIZE_TESTED(type) - RECOGNIZE_TESTED(type) <= 0) \
                     : !(RECOGNIZE_TESTED(type) < 0 || RECOGNIZE_TESTED(type) > 0)
#define RECOGNIZE_TESTED(type) ((const type *)first)[i * one + j * other]

RECOGNIZE_API int recognize_all(
    int finite, const void *first, unsigned long size, long m, long one, long n, long other)
{
    long i, j;
    int failed = 0;
    if (n == 1 || (one == 1 && m > 1)) { /* the inner loop takes the unit stride */
        i = m, m = n, n = i;
        j = one, one = other, other = j;
    }
    for (i = 0; i < m && !failed; i++) {
        if (size == sizeof(float)) RECOGNIZE_TEST_LINE(float);
        else if (size == sizeof(double)) RECOGNIZE_TEST_LINE(double);
        else RECOGNIZE_TEST_LINE(long double);
    }
    return !failed;
}

/* Whether no row and no column is all zeros. For a row table, `at` has the rows' addresses. */
RECOGNIZE_API int recognize_lines_used(
    const unsigned long *at, const void *first, unsigned long size, long m, long one, long n, long other)
{
    long line, k;
    for (line = 0; line < m + n; line++) {
        int used = 0;
        for (k = 0; !used && k < (line < m ? n : m); k++) {
            long i = line < m ? line : k, j = line < m ? k : line - m;
            const char *row = at ? (const char *)at[i] : (const char *)first + i * one * (long)size;
            used = recognize_all(0, row + j * other * (long)size, size, 1, 0, 1, 0);
        }
        if (!used) return 0;
    }
    return 1;
}
