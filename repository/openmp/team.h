#pragma once
#include "unit.h"

/* Whether threads would compute as the caller does: not after a fork, or in another rounding mode. */
RECOGNIZE_API int recognize_threads_ready(void);
/* Drops the errno and the floating-point flags that other parallel regions have left in workers. */
RECOGNIZE_API void recognize_threads_clear(void);
/* Gives the caller the errno and the floating-point flags that its threads have set. */
RECOGNIZE_API void recognize_threads_done(void);
