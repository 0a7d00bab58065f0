#pragma once
#include "unit.h"

/* Whether each of n sizes has the same value as a long. */
RECOGNIZE_API int recognize_sizes_fit(const unsigned long *, long);
