#pragma once
#include "unit.h"

/* How many of some lines, each of so many bytes, to use twice while they are in the cache. */
RECOGNIZE_API long recognize_cache_lines(long, double);
