#pragma once
#include "unit.h"
#include "guard.h"

#define RECOGNIZE_HOLDS 1
/* From hold to let_go, data may stay on the device, except from a sync to the next resume. */
RECOGNIZE_API void recognize_hold(double);
RECOGNIZE_API void recognize_sync(void);
RECOGNIZE_API void recognize_resume(void);
RECOGNIZE_API void recognize_let_go(void);
/* From lend to return, one library call may use the copies of these operands. */
RECOGNIZE_API void recognize_lend(recognize_range, int);
RECOGNIZE_API void recognize_return(void);
