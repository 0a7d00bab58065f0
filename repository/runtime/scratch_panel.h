#pragma once
#include "unit.h"

/* Given a number of rows or columns and the bytes in each: how many make one panel of scratch memory. */
RECOGNIZE_API long recognize_scratch_lines(long, double);
/* Allocates such a panel, or returns NULL. */
RECOGNIZE_API void *recognize_reserve(long, double);
RECOGNIZE_API void recognize_release(void *);
