#pragma once

/* Whether a macro expands to a single operand. 1/2 does not: the cast binds to the 1, so its size is int's. */
#ifndef __cplusplus
#define RECOGNIZE_ONE_OPERAND(x) (sizeof((short)x) == sizeof(short))
#elif !defined(RECOGNIZE_ONE_OPERAND)
/* Of the binary operators, ->* binds most tightly. It stands in for the cast, which may raise a warning. */
typedef struct recognize_probe {
    short operator->*(long double) const;
} recognize_probe;
#define RECOGNIZE_ONE_OPERAND(x) (sizeof(recognize_probe()->*x) == sizeof(short))
#endif
