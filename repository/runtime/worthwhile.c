#pragma once
#include "worthwhile.h"
#include "settings.c"

RECOGNIZE_API int recognize_worthwhile(double work)
{
    return recognize_enough(work, RECOGNIZE_THRESHOLD(packing));
}
