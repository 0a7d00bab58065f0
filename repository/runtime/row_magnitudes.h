#pragma once
#include "unit.h"
#include "rows.h"
#include "magnitudes.h"

/* The bounds of the numbers, each of this size, in some rows. */
RECOGNIZE_API recognize_bounds recognize_rows_bounds(const recognize_rows *, unsigned long);
