/* A pass over subscripts is wasted if a later test fails or the device declines. So such a loop
 * waits twice as long before each new try, unless its work has doubled. */
#pragma once
#include "unit.h"

/* Whether the loop with this number is to make its passes, given its work. */
RECOGNIZE_API int recognize_scan_is_due(unsigned, double);
/* They have led to threads or a kernel. */
RECOGNIZE_API void recognize_scan_paid(unsigned);
