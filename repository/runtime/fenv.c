#pragma once
#include "fenv.h"
#include "fp_modes.c"

RECOGNIZE_API int recognize_default_fenv(void)
{
    return RECOGNIZE_FP_DEFAULT(RECOGNIZE_FP_MODES());
}
