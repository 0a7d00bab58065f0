#pragma once

/* Whether a loop should run down the columns. Known at compile time for a row-major matrix. */
#define RECOGNIZE_BY_COLUMNS(a) (a##_col != 1 && a##_col != -1 && (a##_row == 1 || a##_row == -1))
