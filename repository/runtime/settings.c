#pragma once
#include "settings.h"
#include "fenv.c"
#include <errno.h>
#include <stdlib.h>

/* Set before main and only read afterwards, so threads need no lock. */
static double recognize_min_work = -1;
static int recognize_logging;
RECOGNIZE_API int recognize_customized;

__attribute__((__constructor__(101))) static void recognize_read_environment(void)
{
    const char *work = getenv("RECOGNIZE_MIN_WORK"), *logging = getenv("RECOGNIZE_LOG");
    if (work && *work >= '0' && *work <= '9') recognize_min_work = strtod(work, NULL);
    recognize_logging = logging && *logging && *logging != '0';
    recognize_customized = recognize_min_work >= 0;
}

/* Whether to hand work to a library or a device, whose threads ignore the caller's rounding mode. */
static int recognize_enough(double work, double threshold)
{
    return work >= (recognize_min_work >= 0 ? recognize_min_work : threshold) && recognize_default_fenv();
}

/* A library may set errno even as it succeeds. EDOM is the loop's own, from a square root. */
static void recognize_restore_errno(int before)
{
    if (errno != EDOM) errno = before;
}
