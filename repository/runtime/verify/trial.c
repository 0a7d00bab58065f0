/* A trial is one execution of a region in which both versions run and are compared. This file starts
 * and ends it, and has the functions that the instrumented region calls. */
#pragma once
#include "verify/trial.h"
#include "settings.c"
#include "verify/compare.c"
#include "verify/held.c"
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>

int omp_get_level(void) __attribute__((__weak__));

/* One trial runs at a time, since its state is global. */
static pthread_mutex_t recognize_trial_lock = PTHREAD_MUTEX_INITIALIZER;
static __thread int recognize_is_on_trial;
static int recognize_trial_level = -1; /* of OpenMP's nesting, while a trial runs */
static pthread_t recognize_main_thread;

static struct {
    int step, is_forced, forces, is_traced, is_compared, is_naming, is_alone, error_number;
    int passed, reason, tests_passed; /* of the guard as it ships */
    int launch_reason, launched;
    long long call;
    void *scratch;
    recognize_comparison comparison;
} recognize_trial;

/* In a timed run there are no trials, and threads do not wait for each other. */
static __thread struct {
    recognize_findings *record;
    long long start;
} recognize_timed_call;

static void recognize_after_fork(void)
{
    pthread_mutex_init(&recognize_trial_lock, NULL);
    recognize_forget_footprint();
    recognize_trial_level = -1;
}

__attribute__((__constructor__(102))) static void recognize_prepare_trials(void)
{
    recognize_main_thread = pthread_self();
    pthread_atfork(NULL, NULL, recognize_after_fork);
}

/* Sets every threshold to zero and logs where the work goes, or undoes that. */
static void recognize_force(int on)
{
    static double min_work;
    static int logging, customized;
    if (on == recognize_trial.is_forced) return;
    if (on) min_work = recognize_min_work, logging = recognize_logging, customized = recognize_customized;
    recognize_min_work = on ? 0 : min_work;
    recognize_logging = on || logging;
    recognize_customized = on || customized;
    recognize_trial.is_forced = on;
}

static int recognize_level(void)
{
    return omp_get_level ? omp_get_level() : 0;
}

/* Whether another region calls this one as part of its own trial. */
static int recognize_is_nested(void)
{
    int level = __atomic_load_n(&recognize_trial_level, __ATOMIC_RELAXED);
    return recognize_is_on_trial || (level >= 0 && recognize_level() > level);
}

static void recognize_set_running(int is_running)
{
    recognize_is_on_trial = is_running;
    __atomic_store_n(&recognize_trial_level, is_running ? recognize_level() : -1, __ATOMIC_RELAXED);
}

static int recognize_start_timing(recognize_findings *record)
{
    recognize_set_running(1);
    RECOGNIZE_ADD(record->replacing, record->timed == RECOGNIZE_TRIAL_REPLACEMENT);
    recognize_timed_call.record = record;
    recognize_timed_call.start = recognize_now();
    return (int)record->timed;
}

static int recognize_stop_timing(void)
{
    long long time = recognize_since(recognize_timed_call.start);
    recognize_findings *record = recognize_timed_call.record;
    RECOGNIZE_ADD(record->time, time + recognize_fetch_held());
    RECOGNIZE_ADD(record->calls, 1);
    RECOGNIZE_ADD(record->replacing, -(record->timed == RECOGNIZE_TRIAL_REPLACEMENT));
    recognize_timed_call.record = NULL;
    recognize_set_running(0);
    return RECOGNIZE_TRIAL_OVER;
}

/* For a region that cannot be run twice. */
int recognize_trial_count(unsigned long region)
{
    if (!recognize_is_nested()) RECOGNIZE_ADD(recognize_findings_of(region)->calls, 1);
    recognize_restart_hold();
    return RECOGNIZE_TRIAL_UNTRIED;
}

int recognize_trial_begin(unsigned long region, const void *frame_arrays, const void *frame_high)
{
    int error_number = errno;
    recognize_findings *record;
    long long call;
    if (recognize_is_nested()) return RECOGNIZE_TRIAL_UNTRIED;
    record = recognize_findings_of(region);
    if (record->timed && record->timed != RECOGNIZE_TRIAL_UNTRIED) return recognize_start_timing(record);
    call = RECOGNIZE_ADD(record->calls, 1) + 1;
    if (call > RECOGNIZE_FIRST_CALLS || record->failed || record->timed) {
        recognize_restart_hold();
        errno = error_number;
        return RECOGNIZE_TRIAL_UNTRIED;
    }
    (void)recognize_fetch_held(); /* a memset since the last trial may have run on the device */
    pthread_mutex_lock(&recognize_trial_lock);
    memset(&recognize_trial, 0, sizeof recognize_trial);
    recognize_set_running(1);
    recognize_found = record;
    recognize_trial.call = call;
    recognize_trial.error_number = error_number;
    recognize_trial.is_alone =
        !RECOGNIZE_THREADED && recognize_level() == 0 && pthread_equal(pthread_self(), recognize_main_thread);
    recognize_watches.frame_low = __builtin_frame_address(0);
    recognize_watches.frame_high = frame_high;
    recognize_watches.frame_arrays = frame_arrays;
    return recognize_trial.step = RECOGNIZE_TRIAL_TRACE;
}

/* Notes a failed test of the guard. If there are several guards, the one that got furthest counts. */
int recognize_trial_test(int position, int reason, int holds)
{
    if (!holds && !recognize_trial.is_forced && position >= recognize_trial.tests_passed) {
        recognize_trial.tests_passed = position;
        recognize_trial.reason = reason;
    }
    return holds;
}

/* A launch may still decline, for `launch_reason`. Returns whether to trace. */
int recognize_trial_passed(int launch_reason)
{
    recognize_trial.launch_reason = launch_reason;
    if (!recognize_trial.is_naming) recognize_trial.passed = !recognize_trial.is_forced;
    return recognize_trial.is_traced = 1;
}

int recognize_trial_launched(int launched)
{
    recognize_trial.launched |= launched;
    return launched;
}

void recognize_trial_name(const char *format, ...)
{
    recognize_mismatch *mismatch = &recognize_found->mismatch;
    va_list subscripts;
    va_start(subscripts, format);
    vsnprintf(mismatch->element, sizeof mismatch->element, format, subscripts);
    va_end(subscripts);
}

/* An array that only the trace has, filled with zeros. */
void *recognize_trial_scratch(double bytes)
{
    size_t size = bytes > 0 ? (size_t)bytes : 0;
    recognize_trial.scratch = recognize_resized(recognize_trial.scratch, size);
    return memset(recognize_trial.scratch, 0, size);
}

static int recognize_end_trial(int step)
{
    recognize_findings *record = recognize_found;
    RECOGNIZE_ADD(record->tested, 1);
    RECOGNIZE_ADD(*(recognize_trial.passed ? &record->passed : &record->declined[recognize_trial.reason]), 1);
    RECOGNIZE_ADD(record->compared, recognize_trial.is_compared);
    RECOGNIZE_ADD(record->inconclusive, recognize_trial.comparison.is_inconclusive);
    recognize_raise(&record->error, recognize_trial.comparison.error);
    recognize_raise(&record->share, recognize_trial.comparison.share);
    if (step == RECOGNIZE_TRIAL_UNTRIED) recognize_restart_hold();
    recognize_force(0);
    recognize_forget_footprint();
    free(recognize_trial.scratch);
    recognize_sought = recognize_found = NULL;
    recognize_set_running(0);
    errno = recognize_trial.error_number;
    pthread_mutex_unlock(&recognize_trial_lock);
    return step;
}
