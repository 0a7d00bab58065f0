/* For macros that expand in the user's code, which may be C++ under -Wold-style-cast. */
#pragma once

#ifdef __cplusplus
#define RECOGNIZE_CAST(type, x) static_cast<type>(x)
#define RECOGNIZE_POINTER_CAST(type, p) __typeof__(type)(p)
#define RECOGNIZE_POINTER_BITS(p) reinterpret_cast<unsigned long>(p)
#else
#define RECOGNIZE_CAST(type, x) ((type)(x))
#define RECOGNIZE_POINTER_CAST(type, p) ((type)(p))
#define RECOGNIZE_POINTER_BITS(p) ((unsigned long)(p))
#endif
