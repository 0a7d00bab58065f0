/* The start of a kernel's job, for the targets that have a threshold for launches. */
#pragma once
#include "device/begin.h"
#include "device/job.c"

/* Returns NULL if the work is plainly too small. */
RECOGNIZE_API struct recognize_job *recognize_begin(
    const char *name, double work, void (*fallback)(void *const *))
{
    if (work < RECOGNIZE_THRESHOLD(launch) && !recognize_customized && !recognize_copies.mirrors) return NULL;
    return recognize_new_job(name, work, fallback);
}
