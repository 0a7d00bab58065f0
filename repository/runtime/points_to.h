#pragma once

/* Whether a pointer leads to this function. In another build, their types may differ. */
#ifdef __cplusplus
#define RECOGNIZE_POINTS_TO(pointer, function) \
    (reinterpret_cast<void (*)(void)>(pointer) == reinterpret_cast<void (*)(void)>(function))
#else
#define RECOGNIZE_POINTS_TO(pointer, function) ((void (*)(void))(pointer) == (void (*)(void))(function))
#endif
