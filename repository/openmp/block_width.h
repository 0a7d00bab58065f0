#pragma once
#include "cast.h"
#include "pays.h"
#include "unit.h"

/* Whether a loop has enough iterations to be run in blocks. */
#define RECOGNIZE_IS_AT_LEAST(trips, least) recognize_pays(RECOGNIZE_CAST(double, trips), least)
/* The iterations in a block, so that all threads get as many blocks. It is at most the second. */
RECOGNIZE_API long recognize_block_width(long, long);
