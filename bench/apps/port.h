/* What the resident ports share: checked calls, device arrays, launches and a block's reduction. */
#ifndef PORT_H
#define PORT_H

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) == 0 ? (void)0 : (fputs(#call " failed\n", stderr), exit(2)))
#define THREAD_INDEX ((int)(blockIdx.x * blockDim.x + threadIdx.x))

enum { THREADS = 128 };

template <class T> T *allocate(size_t count) {
    void *device;
    CHECK(cudaMalloc(&device, count * sizeof(T)));
    return (T *)device;
}

template <class T> T *zeros(size_t count) {
    T *device = allocate<T>(count);
    CHECK(cudaMemset(device, 0, count * sizeof(T)));
    return device;
}

template <class T> T *upload(const T *host, size_t count) {
    T *device = allocate<T>(count);
    CHECK(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <class T> void download(T *host, const T *device, size_t count) {
    CHECK(cudaMemcpy(host, device, count * sizeof(T), cudaMemcpyDeviceToHost));
}

/* Enough blocks to give each of `count` elements a thread. */
inline unsigned blocks(int count) { return (count + THREADS - 1) / THREADS; }

template <class T> struct Exactly { typedef T type; };

/* Runs blocks of THREADS threads. The arguments are converted to the kernel's parameter types. */
template <class... P>
void launch(void (*kernel)(P...), dim3 grid, typename Exactly<P>::type... values) {
    void *arguments[] = {&values...};
    CHECK(cudaLaunchKernel(kernel, grid, dim3(THREADS), arguments, 0, 0));
}

struct Sum { template <class T> __device__ T operator()(T a, T b) const { return a + b; } };
struct Max { template <class T> __device__ T operator()(T a, T b) const { return a > b ? a : b; } };

/* Combines one value from each thread of the block, and returns the result to all of them. */
template <class T, class Combine> __device__ T reduce(T value, Combine combine) {
    enum { GROUPS = 16 };
    __shared__ T part[THREADS], group[GROUPS];
    part[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < GROUPS) {
        for (int i = threadIdx.x + GROUPS; i < THREADS; i += GROUPS)
            value = combine(value, part[i]);
        group[threadIdx.x] = value;
    }
    __syncthreads();
    value = group[0];
    for (int i = 1; i < GROUPS; i++)
        value = combine(value, group[i]);
    return value;
}

#endif
