/* The CUDA runtime as a back end, for kernels and for cuBLAS alike.
 * Library symbols: cudaFree cudaFreeHost cudaGetDeviceCount cudaGetErrorString cudaGetLastError cudaMalloc
 * cudaMallocHost cudaMemcpy cudaMemcpy2D cudaMemset cudaStreamGetId */
#pragma once
#include "device/backend.c"
#include <cuda_runtime_api.h>

static recognize_backend recognize_cuda;

static int recognize_cuda_ok(cudaError_t error)
{
    if (error == cudaSuccess) return 1;
    (void)cudaGetLastError(); /* or the program's own CUDA code would find it */
    return recognize_failed(&recognize_cuda, cudaGetErrorString(error), error != cudaErrorMemoryAllocation);
}

static int recognize_cuda_allocate(void **memory, size_t bytes)
{
    return recognize_cuda_ok(cudaMalloc(memory, bytes));
}

static int recognize_cuda_release(void *memory)
{
    return recognize_cuda_ok(cudaFree(memory));
}

static int recognize_cuda_fill(void *memory, size_t offset, int byte, size_t bytes)
{
    return recognize_cuda_ok(cudaMemset((char *)memory + offset, byte, bytes));
}

static int recognize_cuda_move(void *to, size_t to_offset, void *from, size_t from_offset, size_t bytes)
{
    return recognize_cuda_ok(
        cudaMemcpy((char *)to + to_offset, (char *)from + from_offset, bytes, cudaMemcpyDeviceToDevice));
}

static int recognize_cuda_copy(
    int to_device, void *memory, size_t offset, char *host, size_t width, size_t rows, size_t pitch)
{
    enum cudaMemcpyKind kind = to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    char *to = to_device ? (char *)memory + offset : host, *from = to_device ? host : (char *)memory + offset;
    size_t i;
    if (rows > 1 && pitch <= 0x7fffffff) /* the longest pitch that CUDA takes */
        return recognize_cuda_ok(cudaMemcpy2D(to, pitch, from, pitch, width, rows, kind));
    for (i = 0; i < rows; i++)
        if (!recognize_cuda_ok(cudaMemcpy(to + i * pitch, from + i * pitch, width, kind))) return 0;
    return 1;
}

static int recognize_cuda_pin(void **host, size_t bytes)
{
    if (cudaMallocHost(host, bytes) == cudaSuccess) return 1;
    (void)cudaGetLastError();
    return 0;
}

static void recognize_cuda_unpin(void *host)
{
    (void)recognize_cuda_ok(cudaFreeHost(host));
}

/* Each copy has already waited for the kernels before it, and reported their errors. */
static int recognize_cuda_wait(void)
{
    return 1;
}

/* Whether the kept buffers and handles are usable: cudaDeviceReset and cudaSetDevice change the
 * context, and each context's default stream has an ID of its own. */
static int recognize_cuda_same_context(void)
{
#if CUDART_VERSION >= 12000
    __extension__ static unsigned long long first, known;
    __extension__ unsigned long long id;
    if (!recognize_cuda_ok(cudaStreamGetId(cudaStreamLegacy, &id))) return 0;
    if (!known) first = id, known = 1;
    if (id != first) return recognize_failed(&recognize_cuda, "the program changed or reset it", 0);
#endif
    return 1;
}

static int recognize_cuda_open(void);

static int recognize_cuda_start(void)
{
    int count = 0;
    recognize_cuda.name = "the GPU";
    recognize_cuda.is_usable = recognize_cuda_open;
    recognize_cuda.allocate = recognize_cuda_allocate;
    recognize_cuda.release = recognize_cuda_release;
    recognize_cuda.fill = recognize_cuda_fill;
    recognize_cuda.move = recognize_cuda_move;
    recognize_cuda.copy = recognize_cuda_copy;
    recognize_cuda.pin = recognize_cuda_pin;
    recognize_cuda.unpin = recognize_cuda_unpin;
    recognize_cuda.wait = recognize_cuda_wait;
    if (!recognize_cuda_ok(cudaGetDeviceCount(&count)) || count == 0)
        return recognize_failed(&recognize_cuda, "there is none", 1);
    return recognize_cuda_same_context(); /* creates the context and its threads while signals are blocked */
}

static int recognize_cuda_open(void)
{
    if (!recognize_devices_usable()) return 0;
    if (!recognize_cuda.name) recognize_start_driver(recognize_cuda_start);
    return !recognize_cuda.disabled && recognize_cuda_same_context();
}
