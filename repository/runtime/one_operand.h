#pragma once

/* Whether a macro is one operand in this build, as 1/2 is not: the cast would take only the 1. */
#define RECOGNIZE_ONE_OPERAND(x) (sizeof((short)x) == sizeof(short))
