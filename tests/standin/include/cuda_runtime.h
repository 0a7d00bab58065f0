/* Comes before NVIDIA's header of this name, so that a C++ compiler can build a .cu file for the
 * stand-in. It cannot parse <<<...>>>, and there are no warp-level functions. See kernels.c. */
#ifndef __cplusplus
#include_next <cuda_runtime.h>
#elif !defined STANDIN_CUDA_RUNTIME_H
#define STANDIN_CUDA_RUNTIME_H

#include <cuda_runtime_api.h>

#include "../kernels.h"

#undef __global__
#undef __device__
#undef __shared__
#undef __constant__
#undef __launch_bounds__
#define __global__
#define __device__
#define __shared__ static
#define __constant__
#define __launch_bounds__(...)
#define __syncthreads() standin_barrier(__LINE__)

namespace standin {

template <int...> struct Indices {};
template <int count, int... rest> struct Count : Count<count - 1, count - 1, rest...> {};
template <int... all> struct Count<0, all...> : Indices<all...> {};

template <class T> T argument(const void *value) {
    T copy;
    __builtin_memcpy(&copy, value, sizeof copy);
    return copy;
}

template <class... Parameters, int... i>
void apply(void (*kernel)(Parameters...), void **values, Indices<i...>) {
    kernel(argument<Parameters>(values[i])...);
}

template <class... Parameters> void call(void (*kernel)(void), void **values) {
    apply(reinterpret_cast<void (*)(Parameters...)>(kernel), values, Count<sizeof...(Parameters)>());
}

}  // namespace standin

/* Constant memory is the host's here. */
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(T &symbol, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                    cudaStream_t stream) {
    if (offset + bytes > sizeof symbol) return cudaErrorInvalidValue;
    return cudaMemcpyToSymbolAsync(static_cast<const void *>(&symbol), from, bytes, offset, kind, stream);
}

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **values,
                             size_t shared = 0, cudaStream_t stream = 0) {
    const standin_kernel typed = {reinterpret_cast<void (*)(void)>(kernel), standin::call<Parameters...>};
    return cudaLaunchKernel(static_cast<const void *>(&typed), grid, block, values, shared, stream);
}

#endif
