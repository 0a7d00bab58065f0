/* Keeps copies on the device from one call to the next. A library reaches them by borrowing. */
#pragma once
#include "device/hold.h"
#include "device/coherence.c"

#define RECOGNIZE_LOANS 8

static __thread struct {
    recognize_area range[RECOGNIZE_LOANS], computed;
    int writes[RECOGNIZE_LOANS], count;
    long calls; /* of library routines, on the device or not */
} recognize_lent;
static __thread double recognize_suspended; /* the repeats of the hold that was last suspended */

RECOGNIZE_API void recognize_hold(double repeats)
{
    recognize_held.repeats = repeats > 1 ? repeats : 1;
}

/* The user's code runs next. If it throws or jumps away, nothing is left to release. */
RECOGNIZE_API void recognize_sync(void)
{
    recognize_come_home();
    recognize_suspended = recognize_held.repeats;
    recognize_held.repeats = 0;
}

RECOGNIZE_API void recognize_resume(void)
{
    recognize_held.repeats = recognize_suspended;
}

RECOGNIZE_API void recognize_let_go(void)
{
    recognize_come_home();
    recognize_held.repeats = 0;
}

RECOGNIZE_API void recognize_lend(recognize_range range, int writes)
{
    if (recognize_held.repeats == 0) return;
    if (recognize_held.mirrors) {
        recognize_lock_devices();
        (void)recognize_flush();
        recognize_unlock_devices();
    }
    if (recognize_lent.count < RECOGNIZE_LOANS) {
        recognize_lent.range[recognize_lent.count] =
            recognize_whole((long)range.recognize_low, (long)range.recognize_high);
        recognize_lent.writes[recognize_lent.count] = writes;
    }
    recognize_lent.count++;
}

/* The CPU may have written any part of an output that one routine did not compute alone. */
RECOGNIZE_API void recognize_return(void)
{
    const recognize_area *computed = &recognize_lent.computed;
    int i;
    if (recognize_lent.count > RECOGNIZE_LOANS) recognize_come_home();
    for (i = 0; i < recognize_lent.count && i < RECOGNIZE_LOANS; i++) {
        const recognize_area *range = &recognize_lent.range[i];
        if (recognize_lent.writes[i]
            && (recognize_lent.calls != 1 || computed->low != range->low || computed->high != range->high))
            recognize_invalidate(range);
    }
    memset(&recognize_lent, 0, sizeof recognize_lent);
}

/* Says that a library routine is about to run, here or there. */
static void recognize_count_routine(void)
{
    if (recognize_lent.count) recognize_lent.calls++;
}

/* Whether the routine may use a mirror for an operand; if so, what share of an upload it bears. */
static int recognize_borrows(recognize_area operand, int writes, double *share)
{
    int i;
    if (writes && recognize_lent.calls != 1) return 0;
    for (i = 0; i < recognize_lent.count && i < RECOGNIZE_LOANS; i++)
        if (!recognize_lent.writes[i] == !writes && recognize_covers(&recognize_lent.range[i], &operand)) {
            *share = recognize_among(recognize_held.valid, &operand) ? 0 : 1 / recognize_held.repeats;
            return 1;
        }
    return 0;
}

/* Makes room for an operand. Every operand has its room before any is given an address. */
static int recognize_borrow(recognize_backend *device, recognize_area operand)
{
    recognize_turn_to(device);
    return recognize_make_room(operand);
}

/* The operand's address on the device, where it has the same strides; NULL on failure. */
static char *recognize_borrowed(recognize_area operand, int reads)
{
    recognize_buffer *mirror = recognize_mirror_of(&operand);
    if (reads && !recognize_provide(&operand, operand)) return NULL;
    mirror->has_input = 1;
    return (char *)mirror->memory + (operand.low - recognize_base(mirror));
}

/* Says that the routine has computed an operand, and that the host is given it too. */
static void recognize_keep_computed(recognize_area operand)
{
    if (recognize_note(&recognize_held.valid, operand)) recognize_lent.computed = operand;
}
