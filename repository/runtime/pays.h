#pragma once
#include "settings.h"

/* Whether this much work is worth a wrapper's time, given its threshold. */
static __inline__ int recognize_pays(double work, double threshold)
{
    return work >= threshold || recognize_customized;
}
