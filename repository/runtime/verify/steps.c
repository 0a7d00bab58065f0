/* The steps of a trial: the trace, the original, then the replacement, which is compared with it. */
#pragma once
#include "verify/trial.c"

/* A region's first calls are also run with every threshold at zero. */
#define RECOGNIZE_FORCED_CALLS 100

void __asan_init(void) __attribute__((__weak__));

static char *recognize_start_state, *recognize_expected;

static int recognize_start(int step)
{
    recognize_restore_outputs(recognize_start_state);
    recognize_start_watching();
    RECOGNIZE_ADD(recognize_found->replacing, step == RECOGNIZE_TRIAL_REPLACEMENT);
    recognize_trial.launched = 0;
    return recognize_trial.step = step;
}

/* Keeps the mismatch, and traces again to learn the subscripts of its element. */
static int recognize_fail(void)
{
    recognize_comparison *comparison = &recognize_trial.comparison;
    comparison->mismatch.call = recognize_trial.call;
    comparison->mismatch.forced = recognize_trial.is_forced;
    if (RECOGNIZE_ADD(recognize_found->failed, 1) == 0) {
        recognize_found->mismatch = comparison->mismatch;
        recognize_sought = comparison->address;
    }
    recognize_restart_hold();
    recognize_undo_strays();
    recognize_restore_outputs(recognize_start_state);
    recognize_force(1);
    recognize_trial.is_naming = 1;
    return recognize_trial.step = RECOGNIZE_TRIAL_TRACE;
}

static int recognize_after_trace(void)
{
    long long compared = recognize_found->compared;
    if (recognize_trial.is_naming) {
        recognize_restore_outputs(recognize_start_state);
        return recognize_end_trial(RECOGNIZE_TRIAL_UNTRIED);
    }
    /* In a device data region, a restart loses the device's copies, which would hide a stale one. */
    recognize_trial.forces = compared < (recognize_is_held() ? 1 : RECOGNIZE_FORCED_CALLS);
    if (!recognize_trial.is_traced) {
        if (recognize_trial.is_forced || !recognize_trial.forces)
            return recognize_end_trial(RECOGNIZE_TRIAL_UNTRIED);
        recognize_force(1);
        return RECOGNIZE_TRIAL_TRACE;
    }
    recognize_find_runs();
    recognize_undo_trace();
    recognize_start_state = recognize_save_outputs(recognize_start_state);
    recognize_place_watches(recognize_trial.is_alone && !__asan_init);
    recognize_force(recognize_trial.forces);
    return recognize_start(RECOGNIZE_TRIAL_ORIGINAL);
}

static int recognize_after_original(void)
{
    recognize_expected = recognize_save_outputs(recognize_expected);
    recognize_compare_watches(1, &recognize_trial.comparison);
    if (recognize_trial.comparison.mismatch.kind) return recognize_fail();
    return recognize_start(RECOGNIZE_TRIAL_REPLACEMENT);
}

static int recognize_after_replacement(void)
{
    int was_forced = recognize_trial.is_forced;
    int declined = recognize_trial.launch_reason && !recognize_trial.launched;
    if (was_forced) recognize_restart_hold();
    else (void)recognize_fetch_held();
    RECOGNIZE_ADD(recognize_found->replacing, -1);
    recognize_compare(recognize_expected, &recognize_trial.comparison);
    recognize_trial.is_compared |= !declined;
    if (recognize_trial.comparison.mismatch.kind) return recognize_fail();
    recognize_force(0);
    if (was_forced && recognize_trial.passed) return recognize_start(RECOGNIZE_TRIAL_REPLACEMENT);
    if (declined && !was_forced) {
        recognize_trial.passed = 0;
        recognize_trial.reason = recognize_trial.launch_reason;
    }
    return recognize_end_trial(RECOGNIZE_TRIAL_OVER);
}

int recognize_trial_next(void)
{
    if (recognize_timed_call.record) return recognize_stop_timing();
    if (recognize_trial.step == RECOGNIZE_TRIAL_TRACE) return recognize_after_trace();
    if (recognize_trial.step == RECOGNIZE_TRIAL_ORIGINAL) return recognize_after_original();
    return recognize_after_replacement();
}
