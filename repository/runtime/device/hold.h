#pragma once
#include "unit.h"
#include "guard.h"

#define RECOGNIZE_HOLDS 1
/* Data may stay on the device from hold to let_go. A sync to the host suspends that until the next resume. */
RECOGNIZE_API void recognize_hold(double);
RECOGNIZE_API void recognize_sync(void);
RECOGNIZE_API void recognize_resume(void);
RECOGNIZE_API void recognize_let_go(void);
/* Sources in format 1 have these around a library call, whose operands must be on the host. */
RECOGNIZE_API void recognize_lend(recognize_range, int);
RECOGNIZE_API void recognize_return(void);
