#pragma once
#include "unit.h"

/* Whether the calling thread rounds to nearest and traps nothing, as other threads and devices do. */
RECOGNIZE_API int recognize_default_fenv(void);
