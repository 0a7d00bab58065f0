/* Which form of a region runs next in its trial, and what is made of each. */
#pragma once
#include "verify/steps.h"
#include "verify/trial.c"

/* A region's first calls are also run with every threshold at zero. */
#define RECOGNIZE_FORCED_CALLS 100
/* Its first short calls are timed several times, as is one that may have been interrupted. */
#define RECOGNIZE_REPEATED_CALLS 10
#define RECOGNIZE_REPEATS 5
#define RECOGNIZE_SHORT_TIME 20000000
#define RECOGNIZE_OUTLIER 4

void __asan_init(void) __attribute__((__weak__));

static char *recognize_start_state, *recognize_expected;

/* Both forms start just after the same passes over the data, so the cache is as warm for either. */
static int recognize_start(int step)
{
    recognize_restore_outputs(recognize_start_state);
    recognize_start_watching();
    RECOGNIZE_ADD(recognize_found->replacing, step == RECOGNIZE_TRIAL_REPLACEMENT);
    recognize_trial.launched = 0;
    recognize_trial.step = step;
    recognize_trial.start = recognize_now();
    return step;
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
    /* In a hold, going back to the start loses the device's copies, which would spoil the times. */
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

static int recognize_after_original(long long time)
{
    recognize_keep_best(&recognize_trial.original_time, time);
    recognize_expected = recognize_save_outputs(recognize_expected);
    recognize_compare_watches(1, &recognize_trial.comparison);
    if (recognize_trial.comparison.mismatch.kind) return recognize_fail();
    return recognize_start(RECOGNIZE_TRIAL_REPLACEMENT);
}

static int recognize_needs_another_round(void)
{
    const recognize_findings *record = recognize_found;
    if (recognize_is_held() || recognize_trial.original_time > RECOGNIZE_SHORT_TIME) return 0;
    if (record->passed < RECOGNIZE_REPEATED_CALLS) return recognize_trial.rounds < RECOGNIZE_REPEATS;
    return recognize_trial.rounds == 1
        && (recognize_trial.original_time > RECOGNIZE_OUTLIER * record->original_time / record->passed
            || recognize_trial.replacement_time
                > RECOGNIZE_OUTLIER * record->replacement_time / record->passed);
}

static int recognize_after_replacement(long long time)
{
    int was_forced = recognize_trial.is_forced;
    int declined = recognize_trial.launch_reason && !recognize_trial.launched;
    if (was_forced) recognize_restart_hold();
    else time += recognize_fetch_held();
    RECOGNIZE_ADD(recognize_found->replacing, -1);
    recognize_compare(recognize_expected, &recognize_trial.comparison);
    recognize_trial.is_compared |= !declined;
    if (recognize_trial.comparison.mismatch.kind) return recognize_fail();
    recognize_force(0);
    if (was_forced) /* that run has also paid for the library's start */
        return recognize_trial.passed ? recognize_start(RECOGNIZE_TRIAL_REPLACEMENT)
                                      : recognize_end_trial(RECOGNIZE_TRIAL_OVER);
    if (declined) {
        recognize_trial.passed = 0;
        recognize_trial.reason = recognize_trial.launch_reason;
        return recognize_end_trial(RECOGNIZE_TRIAL_OVER);
    }
    recognize_keep_best(&recognize_trial.replacement_time, time);
    recognize_trial.rounds++;
    if (recognize_needs_another_round()) return recognize_start(RECOGNIZE_TRIAL_ORIGINAL);
    return recognize_end_trial(RECOGNIZE_TRIAL_OVER);
}

int recognize_trial_next(void)
{
    long long time = recognize_now() - recognize_trial.start;
    if (recognize_trial.step == RECOGNIZE_TRIAL_TRACE) return recognize_after_trace();
    if (recognize_trial.step == RECOGNIZE_TRIAL_ORIGINAL) return recognize_after_original(time);
    return recognize_after_replacement(time);
}
