/* In a device data region, a pass over indices that have not changed is made only once. */
#pragma once
#include "unit.h"
#include "scan.h"

/* As RECOGNIZE_SCAN, for a body that depends on nothing but the `count` + `more` elements from `first` on. */
#define RECOGNIZE_KEPT_SCAN(name, first, more, type, i, count, body) \
    __extension__({ \
        const long recognize_length = (count); \
        recognize_length > 0 \
            && (recognize_recall_scan(#body, RECOGNIZE_POINTER_BITS(first), \
                    (recognize_length + (more)) * RECOGNIZE_CAST(long, sizeof *(first)), &name##_low, \
                    &name##_high) \
                || (RECOGNIZE_SCAN(name, type, i, recognize_length, body) \
                    && recognize_keep_scan(name##_low, name##_high))); \
    })
/* Sets the bounds that this body last found in these bytes. Or returns 0, with the bytes on the host. */
RECOGNIZE_API int recognize_recall_scan(const char *, unsigned long, long, long *, long *);
/* Keeps the bounds for the recall that has just failed, and returns 1. */
RECOGNIZE_API int recognize_keep_scan(long, long);
