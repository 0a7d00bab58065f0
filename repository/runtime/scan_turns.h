/* A pass over subscripts is wasted if the device then declines. So a loop whose kernel did not run
 * waits twice as long before each new try, unless its work has doubled. */
#pragma once
#include "unit.h"

/* Whether the loop with this number is to try its kernel, given its work. */
RECOGNIZE_API int recognize_scan_is_due(unsigned, double);
/* Its kernel has run. */
RECOGNIZE_API void recognize_scan_paid(unsigned);
