#pragma once
#include "unit.h"

/* How many of some lines, each of so many bytes, make a panel; room for one, or NULL; its release. */
RECOGNIZE_API long recognize_scratch_lines(long, double);
RECOGNIZE_API void *recognize_reserve(long, double);
RECOGNIZE_API void recognize_release(void *);
