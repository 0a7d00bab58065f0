#pragma once
#include "temporary.h"
#include "scratch.c"
#include <errno.h>
#include <string.h>

#ifndef RECOGNIZE_MOST_TEMPORARY
#define RECOGNIZE_MOST_TEMPORARY 0x20000000UL /* bytes in one array */
#endif

/* Takes the address of a pointer of any type. */
RECOGNIZE_API int recognize_allocate(void *pointer, long count, unsigned long size)
{
    int error = errno, fits = count > 0 && (unsigned long)count <= RECOGNIZE_MOST_TEMPORARY / size;
    void *data = fits ? recognize_take_scratch((size_t)count * size) : NULL;
    memcpy(pointer, &data, sizeof data);
    errno = error;
    return data != NULL;
}

RECOGNIZE_API void recognize_deallocate(void *data)
{
    recognize_return_scratch(data);
}
