/* Pinned host memory, which is plain memory here, and waiting, for which nothing is ever pending. */
#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "standin.h"

cudaError_t cudaMallocHost(void **host, size_t bytes) {
    if (standin_fails(__func__) || !(*host = malloc(bytes))) return cudaErrorMemoryAllocation;
    standin_count("live_allocations", 1);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *host) {
    standin_count("live_allocations", -(host != NULL));
    free(host);
    return standin_fails(__func__) ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaHostRegister(void *host, size_t bytes, unsigned flags) {
    if (!REQUIRE(host && bytes && flags == cudaHostRegisterDefault)) return cudaErrorInvalidValue;
    return standin_fails(__func__) ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t cudaHostUnregister(void *host) {
    if (!REQUIRE(host)) return cudaErrorInvalidValue;
    return standin_fails(__func__) ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    return standin_fails(__func__) ? cudaErrorLaunchFailure : cudaSuccess;
}
