#pragma once

/* Whether two names stand for the same type in this build. */
#ifdef __cplusplus
#define RECOGNIZE_SAME(t, u) __is_same(const __typeof__(t), const __typeof__(u))
#else
#define RECOGNIZE_SAME(t, u) __builtin_types_compatible_p(t, u)
#endif
