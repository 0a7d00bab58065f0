/* The floating-point environment. Each thread has its own, and a device has only the default. */
#pragma once
#include <fenv.h>

#ifdef __x86_64__
#define RECOGNIZE_FP_MODES() ((int)__builtin_ia32_stmxcsr() & 0xffc0)
#define RECOGNIZE_FP_DEFAULT(modes) (((modes) & 0x7f80) == 0x1f80) /* -ffast-math sets the rest */
#else
#define RECOGNIZE_FP_MODES() fegetround()
#define RECOGNIZE_FP_DEFAULT(modes) ((modes) == FE_TONEAREST)
#endif
