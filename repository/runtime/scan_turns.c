#pragma once
#include "scan_turns.h"
#include "settings.c"

#define RECOGNIZE_SCAN_SLOTS 61 /* loops that share one only try at other times */

static __thread struct {
    unsigned long starts; /* since its passes last paid */
    double work;          /* at the last try */
} recognize_scan_turns[RECOGNIZE_SCAN_SLOTS];

RECOGNIZE_API int recognize_scan_is_due(unsigned loop, double work)
{
    const unsigned slot = loop % RECOGNIZE_SCAN_SLOTS;
    const unsigned long starts = recognize_scan_turns[slot].starts++;
    if ((starts & (starts - 1)) && work <= 2 * recognize_scan_turns[slot].work) return recognize_customized;
    recognize_scan_turns[slot].work = work;
    return 1;
}

RECOGNIZE_API void recognize_scan_paid(unsigned loop)
{
    recognize_scan_turns[loop % RECOGNIZE_SCAN_SLOTS].starts = 0;
}
