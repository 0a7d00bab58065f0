/* How far a value may move when its sums are reordered. docs/verify.md derives the bound. */
#pragma once
#include "verify/bounds.h"
#include <math.h>
#include <string.h>

static long double recognize_real_at(const void *address, size_t size)
{
    union {
        float narrow;
        double wide;
        long double widest;
    } value;
    memcpy(&value, address, size);
    return size == sizeof(float) ? value.narrow : size == sizeof(double) ? value.wide : value.widest;
}

/* Several times faster than `hypot`, and exact enough. */
double recognize_root_of_squares(double a, double b)
{
    double large = recognize_larger(a, b), ratio = (a > b ? b : a) / large;
    return large * sqrt(1 + ratio * ratio);
}

double recognize_modulus(const void *z, unsigned long size)
{
    const char *imaginary = (const char *)z + size / 2;
    return hypot(recognize_real_at(z, size / 2), recognize_real_at(imaginary, size / 2));
}
