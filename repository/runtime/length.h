#pragma once
#include "cast.h"

/* The number of elements in an array. */
#define RECOGNIZE_LENGTH(a) RECOGNIZE_CAST(long, sizeof(a) / sizeof((a)[0]))
