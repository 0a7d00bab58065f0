#pragma once
#include "cast.h"

/* Whether x and the type t are both floating, both signed or both unsigned in this build, and x is no wider. */
#define RECOGNIZE_SAME_KIND(x, t) \
    (RECOGNIZE_KIND(__typeof__((x) + 0)) == RECOGNIZE_KIND(t) && sizeof((x) + 0) <= sizeof(t))
#define RECOGNIZE_KIND(t) (2 * (RECOGNIZE_CAST(t, 0.5) > 0) + (RECOGNIZE_CAST(t, -1) > 0))
