#pragma once
#include "unit.h"
#include "rows.h"
#include "magnitudes.h"

/* Bounds on the magnitudes in a row table, given the size of one real number. */
RECOGNIZE_API recognize_bounds recognize_rows_bounds(const recognize_rows *, unsigned long);
