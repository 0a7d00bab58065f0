#pragma once
#include "unit.h"
#include "side.h"
#include "magnitudes.h"

/* The bounds of a tensor's elements, or of the lower triangles of its last two dimensions.
 * A count and a stride follow for each dimension. */
RECOGNIZE_API recognize_bounds recognize_tensor_bounds(const void *, unsigned long, int, int, ...);
