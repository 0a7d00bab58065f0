/* The results for one region. recognizer/dynamic/verify/records.py reads the same layout. */
#pragma once
#include "verify/footprint.c"
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include "recognize_shared.h"
/* Captures the wrappers' log and warnings, which tell where the work went and why. */
static int recognize_overhear(FILE *, const char *, ...);
#undef fprintf
#define fprintf recognize_overhear

#define RECOGNIZE_REGIONS 16384
#define RECOGNIZE_REASONS 64
#define RECOGNIZE_ADD(counter, amount) __atomic_fetch_add(&(counter), amount, __ATOMIC_RELAXED)

enum { recognize_agrees, recognize_differs, recognize_strays, recognize_changes_input, recognize_untraced };

typedef struct {
    long long kind, place, call, forced;
    long long count; /* the elements that differ, or those from this one to a stray write */
    double bound;
    char element[128], expected[96], found[96];
} recognize_mismatch;

typedef struct {
    long long calls, tested, passed, compared, inconclusive, replacing, failed;
    long long timed; /* 0 in the comparing run; in a timed run, the one step that every call takes */
    long long time;  /* of those calls, in nanoseconds */
    long long declined[RECOGNIZE_REASONS];
    double error, share;
    char paths[256], warning[256];
    recognize_mismatch mismatch;
} recognize_findings;

/* The record of the region that is being compared, if any. */
static recognize_findings *recognize_found;

static recognize_findings *recognize_findings_of(unsigned long region)
{
    static struct {
        unsigned long region;
        recognize_findings *record;
    } table[RECOGNIZE_REGIONS];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    size_t at = region % RECOGNIZE_REGIONS;
    char name[32];
    if (__atomic_load_n(&table[at].region, __ATOMIC_ACQUIRE) == region) return table[at].record;
    pthread_mutex_lock(&lock);
    while (table[at].record && table[at].region != region) at = (at + 1) % RECOGNIZE_REGIONS;
    if (!table[at].record) {
        snprintf(name, sizeof name, "%lu", region);
        table[at].record = recognize_shared(name, sizeof(recognize_findings));
        __atomic_store_n(&table[at].region, region, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    return table[at].record;
}

static void recognize_raise(double *largest, double value)
{
    double seen = *largest;
    while (value > seen
        && !__atomic_compare_exchange(largest, &seen, &value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

static int recognize_overhear(FILE *stream, const char *format, ...)
{
    char line[sizeof recognize_found->warning], *paths, *path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!recognize_found) return fputs(line, stream);
    paths = recognize_found->paths;
    if ((path = strstr(line, " -> ")) == NULL) strcpy(recognize_found->warning, line);
    else if (!strstr(paths, path) && strlen(paths) + strlen(path) < sizeof recognize_found->paths)
        strcat(paths, path);
    return 0;
}
