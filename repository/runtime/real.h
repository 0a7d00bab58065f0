/* Adding 1.0f changes the size of a long, adding 1L that of an int, and < rejects a complex. */
#pragma once
#include "cast.h"

/* The size of a float, double or long double. With any other type it does not compile. */
#define RECOGNIZE_SIZEOF(e) \
    sizeof(char[sizeof((e) + 1.0f) == sizeof(e) && sizeof((e) + 1L) == sizeof(e) && sizeof((e) < 0) > 0 \
            ? RECOGNIZE_CAST(int, sizeof(e)) \
            : -1])
