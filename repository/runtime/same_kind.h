#pragma once
#include "cast.h"

/* Whether a number is floating or unsigned just if the type t is, and fits in it, in this build. */
#define RECOGNIZE_SAME_KIND(x, t) \
    (RECOGNIZE_KIND(__typeof__((x) + 0)) == RECOGNIZE_KIND(t) && sizeof((x) + 0) <= sizeof(t))
#define RECOGNIZE_KIND(t) (2 * (RECOGNIZE_CAST(t, 0.5) > 0) + (RECOGNIZE_CAST(t, -1) > 0))
