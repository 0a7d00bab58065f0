#pragma once
#include "cast.h"

/* One dimension of a tensor, as the arguments of a variadic function. */
#define RECOGNIZE_SIDE(count, stride) RECOGNIZE_CAST(long, count), RECOGNIZE_CAST(long, stride)
