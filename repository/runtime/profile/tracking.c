/* The dependence pass. Under -fsanitize=thread the compiler calls a hook before each access to
 * memory; this file stands in for the sanitizer's library. */
#define _GNU_SOURCE
#include "tracking.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

#define HOT static inline __attribute__((always_inline))
#define LIKELY(test) __builtin_expect(!!(test), 1)
#define UNLIKELY(test) __builtin_expect(!!(test), 0)
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define STACK ((uintptr_t)__builtin_dwarf_cfa())

void *__real_memcpy(void *, const void *, size_t);
void *__real_memmove(void *, const void *, size_t);
void *__real_memset(void *, int, size_t);

/* Each part uses those before it. They are one file to the compiler, which inlines them. */
#include "tallies.h"
#include "shadow.h"
#include "levels.h"
#include "sites.h"
#include "accesses.h"
#include "jumps.h"

#define HOOK(name, size, writes) \
    void __tsan_##name##size(void *address) \
    { \
        if (is_tracked) touch(CALLER, (uintptr_t)address, size, writes); \
    }
#define RANGE(code, address, size, writes) \
    (is_tracked ? touch_slowly(code, (uintptr_t)(address), size, writes) : (void)0)
#define RARE_HOOK(name, size, writes) \
    void __tsan_##name##size(void *address) \
    { \
        RANGE(CALLER, address, size, writes); \
    }
#define HOOKS(size) \
    HOOK(read, size, 0) \
    HOOK(write, size, 1) \
    RARE_HOOK(unaligned_read, size, 0) \
    RARE_HOOK(unaligned_write, size, 1)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(void *address, size_t size)
{
    RANGE(CALLER, address, size, 0);
}
void __tsan_write_range(void *address, size_t size)
{
    RANGE(CALLER, address, size, 1);
}
void __tsan_vptr_read(void **address)
{
    RANGE(CALLER, address, sizeof *address, 0);
}
void __tsan_vptr_update(void **address, void *to)
{
    RANGE(CALLER, address, sizeof to, 1);
}
void __tsan_init(void) {}
void __tsan_func_entry(void *caller __attribute__((unused))) {}
void __tsan_func_exit(void) {}
void __tsan_ignore_thread_begin(void) {}
void __tsan_ignore_thread_end(void) {}

/* The compiler leaves atomic operations to the library. One that reads and writes is two sites. */
#define ORDER __ATOMIC_SEQ_CST
#define UPDATES(place) (RANGE(CALLER - 1, place, sizeof *place, 0), RANGE(CALLER, place, sizeof *place, 1))
#define ATOMIC_UPDATE(bits, T, name, builtin) \
    T __tsan_atomic##bits##_##name(T *place, T value) \
    { \
        return UPDATES(place), builtin(place, value, ORDER); \
    }
#define ATOMIC_SWAP(bits, T, strength) \
    int __tsan_atomic##bits##_compare_exchange_##strength(T *place, T *old, T value) \
    { \
        return UPDATES(place), __atomic_compare_exchange_n(place, old, value, 0, ORDER, ORDER); \
    }
#define ATOMICS(bits, T) \
    T __tsan_atomic##bits##_load(T *place) \
    { \
        return RANGE(CALLER, place, sizeof(T), 0), __atomic_load_n(place, ORDER); \
    } \
    void __tsan_atomic##bits##_store(T *place, T value) \
    { \
        RANGE(CALLER, place, sizeof(T), 1), __atomic_store_n(place, value, ORDER); \
    } \
    T __tsan_atomic##bits##_compare_exchange_val(T *place, T old, T value) \
    { \
        return UPDATES(place), __sync_val_compare_and_swap(place, old, value); \
    } \
    ATOMIC_SWAP(bits, T, strong) \
    ATOMIC_SWAP(bits, T, weak) \
    ATOMIC_UPDATE(bits, T, exchange, __atomic_exchange_n) \
    ATOMIC_UPDATE(bits, T, fetch_add, __atomic_fetch_add) \
    ATOMIC_UPDATE(bits, T, fetch_sub, __atomic_fetch_sub) \
    ATOMIC_UPDATE(bits, T, fetch_and, __atomic_fetch_and) \
    ATOMIC_UPDATE(bits, T, fetch_or, __atomic_fetch_or) \
    ATOMIC_UPDATE(bits, T, fetch_xor, __atomic_fetch_xor) \
    ATOMIC_UPDATE(bits, T, fetch_nand, __atomic_fetch_nand)

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

void __tsan_atomic_thread_fence(void)
{
    __atomic_thread_fence(ORDER);
}
void __tsan_atomic_signal_fence(void) {}

/* The linker sends the program's calls here. A static C library makes some before a thread has its
 * own variables, so `is_taken` is asked first. */
#define WRAP_COPY(name, real) \
    void *name(void *to, const void *from, size_t size) \
    { \
        if (is_taken) RANGE(CALLER - 1, from, size, 0), RANGE(CALLER, to, size, 1); \
        return real(to, from, size); \
    }
#define WRAP_SET(name) \
    void *name(void *to, int value, size_t size) \
    { \
        if (is_taken) RANGE(CALLER, to, size, 1); \
        return __real_memset(to, value, size); \
    }

WRAP_COPY(__wrap_memcpy, __real_memcpy)
WRAP_COPY(__tsan_memcpy, __real_memcpy)
WRAP_COPY(__wrap_memmove, __real_memmove)
WRAP_COPY(__tsan_memmove, __real_memmove)
WRAP_SET(__wrap_memset)
WRAP_SET(__tsan_memset)

/* These take the place of the C library's, so that `delete` is seen too. A program that has an
 * allocator of its own keeps it. */
__attribute__((weak)) void free(void *block)
{
    static void (*real)(void *);
    static __thread volatile int is_looking __attribute__((tls_model("initial-exec")));
    if (!real && !is_looking) { /* dlsym may free a message, which is then lost */
        is_looking = 1;
        real = __extension__(void (*)(void *)) dlsym(RTLD_NEXT, "free");
    }
    if (is_tracked && block) release(CALLER, (uintptr_t)block, malloc_usable_size(block));
    if (real) real(block);
}

__attribute__((weak)) void *realloc(void *block, size_t size)
{
    static void *(*real)(void *, size_t);
    if (!real) real = __extension__(void *(*)(void *, size_t)) dlsym(RTLD_NEXT, "realloc");
    size_t had = is_tracked && block ? malloc_usable_size(block) : 0;
    void *moved = real(block, size);
    if (had && moved && moved != block) {
        touch_slowly(CALLER - 1, (uintptr_t)block, had, 0);
        release(CALLER - 2, (uintptr_t)block, had);
        touch_slowly(CALLER, (uintptr_t)moved, had < size ? had : size, 1);
    }
    return moved;
}
