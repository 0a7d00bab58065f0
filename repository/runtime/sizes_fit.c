#pragma once
#include "sizes_fit.h"

RECOGNIZE_API int recognize_sizes_fit(const unsigned long *size, long n)
{
    unsigned long bits = 0;
    long i;
    for (i = 0; i < n; i++) bits |= size[i];
    return bits <= (unsigned long)-1 / 2;
}
