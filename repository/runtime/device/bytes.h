#pragma once
#include "unit.h"

/* As memset and memcpy. In a device data region they work on the device if the data is there. */
RECOGNIZE_API void *recognize_memset(void *, int, unsigned long);
RECOGNIZE_API void *recognize_memcpy(void *, const void *, unsigned long);
