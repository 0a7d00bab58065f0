#pragma once
#include "unit.h"

/* Which of equal values a search keeps, and whether it wants the largest or the smallest. */
#define RECOGNIZE_FIRST_MAX 0
#define RECOGNIZE_FIRST_MIN 1
#define RECOGNIZE_LAST_MAX 2
#define RECOGNIZE_LAST_MIN 3
/* Each thread of a team calls this, to merge the result of its own search into the best so far. */
RECOGNIZE_API void recognize_merge_in_order(long double *, long double, int);
