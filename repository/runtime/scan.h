/* Passes that a guard makes over a loop's subscripts. `body` is a statement made of these macros. */
#pragma once
#include "cast.h"

/* Declares name_low and name_high. */
#define RECOGNIZE_BOUNDS(name) long name##_low = 0, name##_high = 0
/* Sets them to the least and the greatest value that the body sees, and is false if it sees none. */
#define RECOGNIZE_SCAN(name, type, i, count, body) \
    __extension__({ \
        RECOGNIZE_SCAN_VARIABLES(type, i, count); \
        for (i = 0; i < recognize_trips; i++) { \
            body; \
        } \
        (name##_low = recognize_least) <= (name##_high = recognize_most); \
    })
#define RECOGNIZE_SCAN_VARIABLES(type, i, count) \
    const long recognize_trips = (count); \
    type recognize_least = RECOGNIZE_CAST(type, ~0UL >> (1 + 8 * (sizeof(long) - sizeof(type)))); \
    type recognize_most = -recognize_least; \
    long i
#define RECOGNIZE_SEE(value) RECOGNIZE_SEE_ALL(value, value)
#define RECOGNIZE_SEE_ALL(from, to) \
    do { \
        const __typeof__(recognize_least) recognize_from = RECOGNIZE_CAST(__typeof__(recognize_least), from); \
        const __typeof__(recognize_least) recognize_to = RECOGNIZE_CAST(__typeof__(recognize_least), to); \
        recognize_least = recognize_from < recognize_least ? recognize_from : recognize_least; \
        recognize_most = recognize_to > recognize_most ? recognize_to : recognize_most; \
    } while (0)
#define RECOGNIZE_FOR(i, count, body) \
    do { \
        long i; \
        for (i = 0; i < (count); i++) { \
            body; \
        } \
    } while (0)
#define RECOGNIZE_IF(test, body) \
    do { \
        if (test) { \
            body; \
        } \
    } while (0)
