/* One stream for copies. Such a copy is made only when its stream is waited for, as on a real device it may be. */
#include <cuda_runtime_api.h>

#include "standin.h"

static struct copy {
    void *to;
    const void *from;
    size_t to_pitch, from_pitch, width, height;
    enum cudaMemcpyKind kind;
} pending;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    if (standin_fails(__func__) || !REQUIRE(flags == cudaStreamNonBlocking)) return cudaErrorLaunchFailure;
    *stream = (cudaStream_t)&pending;
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
    if (standin_fails(__func__) || !REQUIRE(stream == (cudaStream_t)&pending && !pending.to))
        return cudaErrorLaunchFailure;
    pending = (struct copy){to, from, to_pitch, from_pitch, width, height, kind};
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    struct copy c = pending;
    if (stream == cudaStreamLegacy) return standin_fails(__func__) ? cudaErrorLaunchFailure : cudaSuccess;
    pending.to = NULL;
    return c.to ? cudaMemcpy2D(c.to, c.to_pitch, c.from, c.from_pitch, c.width, c.height, c.kind) : cudaSuccess;
}
