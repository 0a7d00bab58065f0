#pragma once
#include "settings.h"

/* A compiler that may reorder sums vectorizes them, and such a loop beats the library for longer. */
#ifdef __FAST_MATH__
#define RECOGNIZE_IF_FAST_MATH(fast, strict) (fast)
#else
#define RECOGNIZE_IF_FAST_MATH(fast, strict) (strict)
#endif

/* Whether this much work is worth a wrapper's time, given its threshold. */
static __inline__ int recognize_pays(double work, double threshold)
{
    return work >= threshold || recognize_customized;
}
