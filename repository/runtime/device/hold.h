#pragma once
#include "unit.h"
#include "guard.h"

#define RECOGNIZE_HOLDS 1
/* Data may stay on the device from hold to let_go. Such regions nest. */
RECOGNIZE_API void recognize_hold(double);
RECOGNIZE_API void recognize_let_go(void);
#ifndef RECOGNIZE_PAUSE
typedef struct {
    double recognize_repeats;
    long recognize_depth;
} recognize_region;
/* A pause brings all data to the host, where any code may then run. If that code jumps or throws past
 * the resume, the region has ended. */
#define RECOGNIZE_PAUSE RECOGNIZE_PAUSE_UNLESS(0)
#endif
#define RECOGNIZE_PAUSE_UNLESS(test) \
    __attribute__((__unused__)) const recognize_region recognize_paused = recognize_pause_unless(test)
#define RECOGNIZE_RESUME recognize_resume_region(recognize_paused)
#define RECOGNIZE_ON_HOST(value) \
    __extension__({ \
        RECOGNIZE_PAUSE; \
        __typeof__(value) recognize_on_host = (value); \
        RECOGNIZE_RESUME; \
        recognize_on_host; \
    })
RECOGNIZE_API recognize_region recognize_pause_unless(int);
RECOGNIZE_API void recognize_resume_region(recognize_region);
/* Sources that earlier versions wrote have these around an original loop, and around a library call. */
RECOGNIZE_API void recognize_sync(void);
RECOGNIZE_API void recognize_resume(void);
RECOGNIZE_API void recognize_lend(recognize_range, int);
RECOGNIZE_API void recognize_return(void);
