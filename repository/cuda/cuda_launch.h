#pragma once
#include "unit.h"
#include "device/job.h"

#ifdef __cplusplus
#define RECOGNIZE_EXTERN extern "C"
#else
#define RECOGNIZE_EXTERN extern
#endif
RECOGNIZE_API long recognize_cuda_run(struct recognize_job *, int (*)(const unsigned *, void **));
