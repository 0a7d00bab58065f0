/* The CUDA runtime's part of the stand-in, and the bookkeeping. */
#define _GNU_SOURCE
#include "standin.h"

#include <cuda_runtime_api.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST = 512, FENCE = 1 << 16 };

/* Present in a program that is built with AddressSanitizer. */
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *, size_t);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *, size_t);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct { const char *name; long value; } counters[MOST] = {
    {"calls", 0}, {"rejected", 0}, {"live_allocations", 0}, {"live_handles", 0},
    {"bytes_to_device", 0}, {"bytes_to_host", 0},
};
static struct { char *address, *data; size_t bytes; } allocations[MOST];
static _Thread_local cudaError_t last_error;

static long add(const char *name, long amount) {
    pthread_mutex_lock(&lock);
    int i = 0;
    while (counters[i].name && strcmp(counters[i].name, name)) i++;
    counters[i].name = name;
    long value = counters[i].value += amount;
    pthread_mutex_unlock(&lock);
    return value;
}

static long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? atol(text) : otherwise;
}

void standin_count(const char *name, long amount) { add(name, amount); }

int standin_fails(const char *function) {
    add(function, 1);
    return add("calls", 1) == setting("STANDIN_FAIL", 0);
}

int standin_requires(int condition, const char *function, const char *what) {
    if (!condition) {
        add("rejected", 1);
        fprintf(stderr, "stand-in: %s requires %s\n", function, what);
    }
    return condition;
}

void *standin_data(const void *device, size_t bytes) {
    void *data = NULL;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MOST; i++) {
        size_t offset = (uintptr_t)device - (uintptr_t)allocations[i].address;
        if (offset < allocations[i].bytes && bytes <= allocations[i].bytes - offset)
            data = allocations[i].data + offset;
    }
    pthread_mutex_unlock(&lock);
    return data;
}

/* A library's destructors run after the program's atexit handlers. */
__attribute__((destructor)) static void report(void) {
    const char *path = getenv("STANDIN_REPORT");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file) return;
    for (int i = 0; counters[i].name; i++)
        fprintf(file, "%s %ld\n", counters[i].name, counters[i].value);
    fclose(file);
}

static cudaError_t fail(cudaError_t error) { return last_error = error; }

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "out of memory" : "stand-in CUDA error";
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (standin_fails(__func__)) return fail(cudaErrorInsufficientDriver);
    *count = 1;
    return cudaSuccess;
}

static unsigned long long context = 1;

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    if (standin_fails(__func__)) return fail(cudaErrorLaunchFailure);
    if (!REQUIRE(stream == cudaStreamLegacy)) return fail(cudaErrorInvalidResourceHandle);
    *id = context;
    return cudaSuccess;
}

/* The same pages at a device address, between fences that a kernel cannot cross, and for our use. */
static void map_twice(int slot, size_t bytes) {
    int file = memfd_create("device", 0);
    if (file < 0 || ftruncate(file, (off_t)bytes)) abort();
    char *fenced = mmap(NULL, bytes + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *address = mmap(fenced + FENCE, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, file, 0);
    char *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (__asan_poison_memory_region) __asan_poison_memory_region(address + bytes, FENCE);
    allocations[slot].address = address;
    allocations[slot].data = memset(data, 0xff, bytes);
    allocations[slot].bytes = bytes;
}

void standin_expose(int exposed) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MOST; i++)
        if (allocations[i].address)
            mprotect(allocations[i].address, allocations[i].bytes,
                     exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
    pthread_mutex_unlock(&lock);
}

cudaError_t cudaMalloc(void **device, size_t bytes) {
    if (standin_fails(__func__)) return fail(cudaErrorMemoryAllocation);
    *device = NULL;
    if (bytes == 0) return cudaSuccess;
    pthread_mutex_lock(&lock);
    size_t used = bytes;
    int slot = -1;
    for (int i = 0; i < MOST; i++) {
        used += allocations[i].bytes;
        if (!allocations[i].address) slot = i;
    }
    if (slot >= 0 && used <= (size_t)setting("STANDIN_MEMORY", 1L << 32)) {
        map_twice(slot, bytes);
        *device = allocations[slot].address;
    }
    pthread_mutex_unlock(&lock);
    if (!*device) return fail(cudaErrorMemoryAllocation);
    add("live_allocations", 1);
    return cudaSuccess;
}

/* Frees even when told to fail: an error from cudaFree is that of earlier, asynchronous work. */
cudaError_t cudaFree(void *device) {
    int failing = standin_fails(__func__), allocated = 0;
    pthread_mutex_lock(&lock);
    for (int i = 0; device && i < MOST; i++)
        if (allocations[i].address == device) {
            size_t bytes = allocations[i].bytes;
            if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(device, bytes + FENCE);
            munmap((char *)device - FENCE, bytes + 2 * FENCE);
            munmap(allocations[i].data, bytes);
            memset(&allocations[i], 0, sizeof allocations[i]);
            allocated = 1;
        }
    pthread_mutex_unlock(&lock);
    if (!REQUIRE(allocated || !device)) return fail(cudaErrorInvalidValue);
    add("live_allocations", -allocated);
    return failing ? fail(cudaErrorLaunchFailure) : cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
    for (int i = 0; i < MOST; i++)
        if (allocations[i].address) cudaFree(allocations[i].address);
    context++;
    return cudaSuccess;
}

cudaError_t cudaMemset(void *device, int value, size_t bytes) {
    if (standin_fails(__func__)) return fail(cudaErrorLaunchFailure);
    void *data = standin_data(device, bytes);
    if (!REQUIRE(data)) return fail(cudaErrorInvalidValue);
    memset(data, value, bytes);
    return cudaSuccess;
}

static cudaError_t copy(int failing, char *to, size_t to_pitch, const char *from,
                        size_t from_pitch, size_t width, size_t height, enum cudaMemcpyKind kind) {
    int up = kind == cudaMemcpyHostToDevice;
    if (kind == cudaMemcpyDeviceToDevice) {
        to = standin_data(to, width), from = standin_data(from, width);
        if (!REQUIRE(height == 1 && to && from && (to + width <= from || from + width <= to)))
            return fail(cudaErrorInvalidValue);
        if (failing) memset(to, 0xff, width);
        else memcpy(to, from, width);
        return failing ? fail(cudaErrorLaunchFailure) : cudaSuccess;
    }
    if (!REQUIRE(up || kind == cudaMemcpyDeviceToHost)) return fail(cudaErrorInvalidMemcpyDirection);
    if (width == 0 || height == 0) return cudaSuccess;
    const void *host = up ? from : to;
    char *device = standin_data(up ? to : from, (height - 1) * (up ? to_pitch : from_pitch) + width);
    if (!REQUIRE(device && host && !standin_data(host, 1))) return fail(cudaErrorInvalidValue);
    if (up) to = device;
    else from = device;
    if (failing) {
        for (size_t i = 0; i < height; i += 2) memset(to + i * to_pitch, 0xff, (width + 1) / 2);
        return fail(cudaErrorLaunchFailure);
    }
    for (size_t i = 0; i < height; i++) memcpy(to + i * to_pitch, from + i * from_pitch, width);
    add(up ? "bytes_to_device" : "bytes_to_host", (long)(width * height));
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return copy(standin_fails(__func__), to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
    int failing = standin_fails(__func__);
    if (!REQUIRE(width <= to_pitch && width <= from_pitch)
        || !REQUIRE(to_pitch <= INT_MAX && from_pitch <= INT_MAX))
        return fail(cudaErrorInvalidPitchValue);
    return copy(failing, to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream) {
    if (standin_fails(__func__)) return fail(cudaErrorLaunchFailure);
    from = standin_data(from, bytes);
    if (!REQUIRE(from && kind == cudaMemcpyDeviceToDevice && !stream)) return fail(cudaErrorInvalidValue);
    memcpy((char *)symbol + offset, from, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *room, size_t *total) {
    if (standin_fails(__func__)) return fail(cudaErrorLaunchFailure);
    *room = *total = (size_t)setting("STANDIN_MEMORY", 1L << 32);
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MOST; i++) *room -= allocations[i].bytes;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}
