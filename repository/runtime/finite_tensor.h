#pragma once
#include "unit.h"
#include "side.h"

/* Whether a tensor's elements are finite. A count and a stride follow for each dimension. */
RECOGNIZE_API int recognize_finite_tensor(const void *, unsigned long, int, ...);
