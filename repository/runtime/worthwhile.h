#pragma once
#include "unit.h"

/* Whether this many multiply-adds pay for scratch memory and copying. */
RECOGNIZE_API int recognize_worthwhile(double);
