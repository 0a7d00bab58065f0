#pragma once
#include "unit.h"

/* Whether cuSPARSE takes the n lines of a compressed matrix, and the output overlaps no input. */
#define RECOGNIZE_INTO_DENSE 0
#define RECOGNIZE_INTO_INDEXED 1
RECOGNIZE_API int recognize_sparse_safe(int, long, const void *, unsigned long, const void *, unsigned long,
    const void *, unsigned long, const void *, long, const void *, long);
