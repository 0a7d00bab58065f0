#pragma once

/* Whether two names stand for the same type in this build. */
#ifdef __cplusplus
#define RECOGNIZE_SAME(t, u) __is_same(const __typeof__(t), const __typeof__(u))
#else
#define RECOGNIZE_SAME(t, u) __builtin_types_compatible_p(t, u)
#endif

/* Whether a name stands for one of the three real types in this build. */
#define RECOGNIZE_IS_REAL(t) \
    (RECOGNIZE_SAME(t, float) || RECOGNIZE_SAME(t, double) || RECOGNIZE_SAME(t, long double))
