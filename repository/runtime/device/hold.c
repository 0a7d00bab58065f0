/* Device data regions, in which device copies outlive a call. A library routine can borrow those copies. */
#pragma once
#include "device/hold.h"
#include "device/coherence.c"

#define RECOGNIZE_MOST_BORROWED 8

/* The operands of the library call between recognize_lend and recognize_return. */
static __thread struct {
    recognize_piece range[RECOGNIZE_MOST_BORROWED], computed;
    int writes[RECOGNIZE_MOST_BORROWED], count;
    long calls; /* how many library routines it has run, on the device or not */
} recognize_borrower;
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
    if (recognize_copies.repeats == 0) return;
    if (recognize_copies.mirrors) {
        recognize_lock_devices();
        (void)recognize_sync_to_host();
        recognize_unlock_devices();
    }
    if (recognize_borrower.count < RECOGNIZE_MOST_BORROWED) {
        recognize_borrower.range[recognize_borrower.count] =
            recognize_contiguous((long)range.recognize_low, (long)range.recognize_high);
        recognize_borrower.writes[recognize_borrower.count] = writes;
    }
    recognize_borrower.count++;
}

/* An output's device copy stays valid only if one routine computed all of it. Else the CPU may have helped. */
RECOGNIZE_API void recognize_return(void)
{
    const recognize_piece *computed = &recognize_borrower.computed;
    int i;
    if (recognize_borrower.count > RECOGNIZE_MOST_BORROWED) recognize_come_home();
    for (i = 0; i < recognize_borrower.count && i < RECOGNIZE_MOST_BORROWED; i++) {
        const recognize_piece *range = &recognize_borrower.range[i];
        if (recognize_borrower.writes[i]
            && (recognize_borrower.calls != 1 || computed->low != range->low || computed->high != range->high))
            recognize_invalidate(range);
    }
    memset(&recognize_borrower, 0, sizeof recognize_borrower);
}

/* Called before each library routine, whether it will run on the device or on the CPU. */
static void recognize_count_routine(void)
{
    if (recognize_borrower.count) recognize_borrower.calls++;
}

/* If the routine can borrow a device copy, `*share` is the fraction of its upload that this call pays for. */
static int recognize_can_borrow(recognize_piece operand, int writes, double *share)
{
    int i;
    if (writes && recognize_borrower.calls != 1) return 0;
    for (i = 0; i < recognize_borrower.count && i < RECOGNIZE_MOST_BORROWED; i++)
        if (!recognize_borrower.writes[i] == !writes
            && recognize_covers(&recognize_borrower.range[i], &operand)) {
            *share = recognize_list_covers(recognize_copies.valid, &operand) ? 0 : 1 / recognize_copies.repeats;
            return 1;
        }
    return 0;
}

/* Mirrors an operand. That may move other mirrors, so borrow every operand before asking for an address. */
static int recognize_borrow(recognize_backend *device, recognize_piece operand)
{
    recognize_select_device(device);
    return recognize_ensure_mirror(operand);
}

/* The operand's address on the device, where it has the same strides; NULL on failure. */
static char *recognize_borrowed_address(recognize_piece operand, int reads)
{
    recognize_buffer *mirror = recognize_mirror_of(&operand);
    if (reads && !recognize_ensure_valid(&operand, operand)) return NULL;
    mirror->has_input = 1;
    return (char *)mirror->memory + (operand.low - recognize_buffer_base(mirror));
}

/* Records that the routine has computed an operand, which is now valid on both the device and the host. */
static void recognize_mark_computed(recognize_piece operand)
{
    if (recognize_merge_piece(&recognize_copies.valid, operand)) recognize_borrower.computed = operand;
}
