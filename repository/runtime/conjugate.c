#pragma once
#include "conjugate.h"

#define RECOGNIZE_CONJUGATE_IF(condition, value) ((condition) ? __extension__ ~(value) : (value))
