#pragma once
#include "unit.h"
#include "rows.h"

#define RECOGNIZE_ROWS_NONZERO(rows) recognize_rows_all(0, rows)
#define RECOGNIZE_ROWS_FINITE(rows) recognize_rows_all(1, rows)
#define RECOGNIZE_ROWS_LINES_USED(rows) recognize_rows_all(2, rows)
RECOGNIZE_API int recognize_rows_all(int, const recognize_rows *);
