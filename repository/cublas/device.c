/* The handle, which lives from the first call that needs it until exit.
 * Library symbols: cublasCreate cublasCreate_v2 cublasSetMathMode cublasGetStatusString */
#pragma once
#include "device/cuda.c"
#include <cublas_v2.h>
#include <string.h>

static struct {
    cublasHandle_t handle;
    recognize_buffer *buffer; /* for the operands of the routine that has the lock */
} recognize_device;

static int recognize_cublas_ok(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS
        || recognize_failed(&recognize_cuda, cublasGetStatusString(status), 1);
}

/* Whether the environment asks NVIDIA's libraries to round floats to TF32, which has 10 bits. */
static int recognize_tf32_forced(void)
{
    const char *setting = getenv("NVIDIA_TF32_OVERRIDE");
    return setting && strcmp(setting, "0") != 0;
}

static int recognize_device_open(void)
{
    cublasHandle_t handle;
    if (!recognize_cuda_open()) return 0;
    if (recognize_device.handle) return 1;
    if (!recognize_cublas_ok(cublasCreate(&handle))) return 0;
    recognize_device.handle = handle;
    /* The pedantic mode keeps every bit, but gives up the tensor cores for doubles too. */
    return recognize_cublas_ok(
        cublasSetMathMode(handle, recognize_tf32_forced() ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH));
}
