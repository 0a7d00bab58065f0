#pragma once
#include "unit.h"
#include "device/job.h"

RECOGNIZE_API struct recognize_job *recognize_begin(const char *, double, void (*)(void *const *));
