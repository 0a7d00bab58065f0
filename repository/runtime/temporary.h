#pragma once
#include "cast.h"
#include "unit.h"

#ifdef __cplusplus
#define RECOGNIZE_NULL __null
#else
#define RECOGNIZE_NULL 0
#endif
/* Declares a pointer to memory that is given back at the end of its block. */
#define RECOGNIZE_TEMPORARY(type, name) __attribute__((__cleanup__(recognize_drop))) type *name = RECOGNIZE_NULL
/* Gives it room for some elements. This is false if memory is short. */
#define RECOGNIZE_ALLOCATE(name, count) recognize_allocate(&(name), count, sizeof *(name))
#define RECOGNIZE_IS_NONZERO(x) (__builtin_islessgreater(x, -(x)) || __builtin_isunordered(x, x))
RECOGNIZE_API int recognize_allocate(void *, long, unsigned long);
RECOGNIZE_API void recognize_deallocate(void *);

static __inline__ void recognize_drop(void *pointer)
{
    void *data;
    __builtin_memcpy(&data, pointer, sizeof data);
    if (data) recognize_deallocate(data);
}
