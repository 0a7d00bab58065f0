#pragma once

/* Whether a macro expands to a single operand. 1/2 does not: the cast binds to the 1, so its size is int's. */
#define RECOGNIZE_ONE_OPERAND(x) (sizeof((short)x) == sizeof(short))
