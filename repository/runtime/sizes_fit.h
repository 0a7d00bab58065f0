#pragma once
#include "unit.h"

/* Whether each of n unsigned sizes fits in a long. */
RECOGNIZE_API int recognize_sizes_fit(const unsigned long *, long);
