/* Compares the replacement's results with the original's. */
#pragma once
#include "verify/watch.c"
#include <float.h>
#include <math.h>

/* The original and the replacement each have their error. */
#define RECOGNIZE_BOTH_SIDES 2
/* A bound that allows more than this share of the data's size proves little. */
#define RECOGNIZE_TELLING 0.01
/* Unbiased roundings add up as the root of their number, times at most this. */
#define RECOGNIZE_SPREAD 2

typedef struct {
    recognize_mismatch mismatch;
    const char *address; /* of the element that the mismatch names */
    double error, share;
    double doubtful; /* the largest difference that is allowed, but is large beside its terms */
    int is_inconclusive;
} recognize_comparison;

static void recognize_print(char *text, size_t room, const char *address, const recognize_extent *run)
{
    size_t size = run->size, part = size / (run->place & RECOGNIZE_COMPLEX ? 2 : 1);
    int digits = part == sizeof(float) ? 9 : 17, unused = 64 - 8 * (int)size;
    unsigned long long bits = 0;
    if (run->place & RECOGNIZE_REAL) {
        snprintf(text, room, "%.*Lg", digits, recognize_real_at(address, size));
    } else if (run->place & RECOGNIZE_COMPLEX) {
        snprintf(text, room, "%.*Lg%+.*Lgi", digits, recognize_real_at(address, part), digits,
            recognize_real_at(address + part, part));
    } else {
        memcpy(&bits, address, size < sizeof bits ? size : sizeof bits);
        if (run->place & RECOGNIZE_SIGNED && unused >= 0)
            snprintf(text, room, "%lld", (long long)(bits << unused) >> unused);
        else snprintf(text, room, "%llu", bits);
    }
}

static int recognize_is_same(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* The worst case of a long sum of floats can hide whole terms. The original's roundings may all
 * lean one way, so the replacement may be as far from the precise value as that is, and a bit more. */
static int recognize_is_unlikely(double expected, double found, recognize_error error, double bound)
{
    double likely = bound * RECOGNIZE_SPREAD / sqrt(error.rate / FLT_EPSILON) + FLT_MIN;
    return fabs(found - error.precise) > fabs(expected - error.precise) + likely;
}

/* Whether a floating-point element is as the promise allows. */
static int recognize_is_close(const char *expected, const char *found, const recognize_extent *run,
    recognize_comparison *result, double *bound)
{
    int is_complex = !!(run->place & RECOGNIZE_COMPLEX);
    size_t part = run->size >> is_complex;
    long double a = recognize_real_at(expected, part), b = recognize_real_at(found, part);
    long double a_i = is_complex ? recognize_real_at(expected + part, part) : 0;
    long double b_i = is_complex ? recognize_real_at(found + part, part) : 0;
    int a_is_finite = isfinite(a) && isfinite(a_i), b_is_finite = isfinite(b) && isfinite(b_i);
    recognize_error error =
        *recognize_error_at(recognize_page_of(found), (size_t)found % RECOGNIZE_PAGE, run->size);
    double largest = part == sizeof(float) ? FLT_MAX : DBL_MAX;
    double smallest = part == sizeof(float) ? FLT_MIN : DBL_MIN;
    double difference;
    if (!a_is_finite || !b_is_finite) {
        if (error.rate == 0) return recognize_is_same(a, b) && recognize_is_same(a_i, b_i);
        /* One order of a sum may overflow where another does not. */
        return a_is_finite == b_is_finite || error.terms >= largest / 2;
    }
    difference = (double)(is_complex ? hypotl(a - b, a_i - b_i) : fabsl(a - b));
    if (difference == 0) return 1;
    *bound = RECOGNIZE_BOTH_SIDES * recognize_bound(error) + (error.rate > 0 ? smallest : 0);
    result->error = fmax(result->error, difference);
    if (difference > *bound) return 0;
    result->share = fmax(result->share, difference / *bound);
    if (!is_complex) result->is_inconclusive |= recognize_is_unlikely(a, b, error, *bound);
    if (!(difference <= RECOGNIZE_TELLING * error.terms + smallest))
        result->doubtful = fmax(result->doubtful, difference);
    return 1;
}

static void recognize_compare_run(
    const recognize_extent *run, const char *expected, recognize_comparison *result)
{
    recognize_mismatch *mismatch = &result->mismatch;
    int is_floating = run->place & (RECOGNIZE_REAL | RECOGNIZE_COMPLEX);
    const char *found = run->start;
    if (!memcmp(expected, found, run->bytes)) return;
    for (; found < run->start + run->bytes; found += run->size, expected += run->size) {
        double bound = 0;
        if (is_floating ? recognize_is_close(expected, found, run, result, &bound)
                        : !memcmp(expected, found, run->size))
            continue;
        if (mismatch->count++ && (run->place & RECOGNIZE_NUMBER) >= mismatch->place) continue;
        mismatch->kind = recognize_differs;
        mismatch->place = run->place & RECOGNIZE_NUMBER;
        mismatch->bound = bound;
        result->address = found;
        recognize_print(mismatch->expected, sizeof mismatch->expected, expected, run);
        recognize_print(mismatch->found, sizeof mismatch->found, found, run);
    }
}

/* Reports a mismatch if an input, or the memory around an output, has changed. */
static void recognize_compare_watches(int after_original, recognize_comparison *result)
{
    recognize_mismatch *mismatch = &result->mismatch;
    size_t offset;
    const recognize_watch *watch = recognize_changed_watch(!after_original, &offset);
    const recognize_extent *run;
    if (!watch) return;
    run = watch->run;
    offset -= offset % run->size;
    memset(mismatch, 0, sizeof *mismatch);
    mismatch->kind = after_original ? recognize_untraced
        : recognize_is_output(run)  ? recognize_strays
                                    : recognize_changes_input;
    mismatch->place = run->place & RECOGNIZE_NUMBER;
    result->address = watch->start < run->start ? run->start : run->start + run->bytes - run->size;
    mismatch->count = (watch->start + offset - result->address) / (long)run->size;
    if (offset + run->size > watch->bytes) return;
    recognize_print(
        mismatch->expected, sizeof mismatch->expected, recognize_watches.snapshot + watch->at + offset, run);
    recognize_print(mismatch->found, sizeof mismatch->found, watch->start + offset, run);
}

/* The largest finite magnitude among all that the region has read and written. */
static double recognize_data_size(const char *expected)
{
    const recognize_extent *run;
    double largest = 0;
    size_t at;
    RECOGNIZE_EACH_RUN (run) {
        const char *values = recognize_is_output(run) ? expected + run->at : run->start;
        size_t part = run->size / (run->place & RECOGNIZE_COMPLEX ? 2 : 1);
        if (!(run->place & (RECOGNIZE_REAL | RECOGNIZE_COMPLEX))) continue;
        if (run->place & (RECOGNIZE_DEAD | RECOGNIZE_TRACE_ONLY)) continue;
        for (at = 0; at < run->bytes; at += part) {
            double size = fabs((double)recognize_real_at(values + at, part));
            if (isfinite(size) && size > largest) largest = size;
        }
    }
    return largest;
}

static void recognize_compare(const char *expected, recognize_comparison *result)
{
    const recognize_extent *run;
    RECOGNIZE_EACH_RUN (run)
        if (recognize_is_output(run) && !(run->place & RECOGNIZE_DEAD))
            recognize_compare_run(run, expected + run->at, result);
    if (result->doubtful > 0)
        result->is_inconclusive |= result->doubtful > RECOGNIZE_TELLING * recognize_data_size(expected);
    if (!result->mismatch.kind) recognize_compare_watches(0, result);
}
