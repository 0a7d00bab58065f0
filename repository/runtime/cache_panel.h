#pragma once
#include "unit.h"

/* Given a number of rows or columns and the bytes in each: how many stay in the cache for a second pass. */
RECOGNIZE_API long recognize_cache_lines(long, double);
