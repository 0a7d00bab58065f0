/* Device data regions, in which device copies outlive a call. */
#pragma once
#include "device/hold.h"
#include "device/coherence.c"

static __thread double recognize_suspended; /* `repeats` of the data region that was last suspended */

RECOGNIZE_API void recognize_hold(double repeats)
{
    recognize_copies.repeats = repeats > 1 ? repeats : 1;
}

/* Suspends the data region, so that nothing is left to release if the user's code throws or jumps away. */
RECOGNIZE_API void recognize_sync(void)
{
    recognize_come_home();
    recognize_suspended = recognize_copies.repeats;
    recognize_copies.repeats = 0;
}

RECOGNIZE_API void recognize_resume(void)
{
    recognize_copies.repeats = recognize_suspended;
}

RECOGNIZE_API void recognize_let_go(void)
{
    recognize_come_home();
    recognize_copies.repeats = 0;
}

RECOGNIZE_API void recognize_lend(recognize_range range, int writes)
{
    recognize_piece piece = recognize_contiguous((long)range.recognize_low, (long)range.recognize_high);
    if (writes) recognize_evict(piece);
    else recognize_host_uses(piece, 1, 0);
}

RECOGNIZE_API void recognize_return(void) {}
