/* The passes of scan.h, shared among threads. */
#pragma once
#include "unit.h"
#include "scan.h"

/* Whether threads can make up for a pass: `recognize_scan_is_due`, given also the least work. */
RECOGNIZE_API int recognize_threads_can_scan(unsigned, double, double);

/* gcc vectorizes a search only if it is asked to. clang warns if it is asked to and cannot. */
#ifdef __clang__
#define RECOGNIZE_SEARCH_PRAGMA \
    _Pragma("omp parallel for reduction(min: recognize_least) reduction(max: recognize_most)")
#else
#define RECOGNIZE_SEARCH_PRAGMA \
    _Pragma("omp parallel for simd reduction(min: recognize_least) reduction(max: recognize_most)")
#endif
#define RECOGNIZE_SHARED_SCAN(name, type, i, count, body) \
    __extension__({ \
        RECOGNIZE_SCAN_VARIABLES(type, i, count); \
        RECOGNIZE_SEARCH_PRAGMA \
        for (i = 0; i < recognize_trips; i++) { \
            body; \
        } \
        (name##_low = recognize_least) <= (name##_high = recognize_most); \
    })
/* Whether each test that the body requires holds. */
#define RECOGNIZE_ALWAYS(i, count, body) \
    __extension__({ \
        const long recognize_trips = (count); \
        int recognize_misses = 0; \
        long i; \
        _Pragma("omp parallel for reduction(|: recognize_misses)") for (i = 0; i < recognize_trips; i++) \
        { \
            body; \
        } \
        !recognize_misses; \
    })
#define RECOGNIZE_REQUIRE(test) recognize_misses |= !(test)
