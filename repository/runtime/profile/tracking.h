/* The marks of the dependence pass. Every file of the program starts with this one, so it is valid
 * C89 and C++98, and takes no name without the prefix. */
#if !defined RECOGNIZE_TRACKING_H && !defined __ASSEMBLER__
#define RECOGNIZE_TRACKING_H
#pragma GCC system_header

#ifdef __cplusplus
#define RECOGNIZE_ADDRESS(variable) (const void *)__builtin_addressof(variable)
#define RECOGNIZE_POINTER(pointer) recognize_escape(pointer);

/* In a template, what is a pointer in one instance may be an iterator in another. */
extern "C++" {
template <class recognize_T> inline void recognize_escape(const recognize_T &) {}
template <class recognize_T> inline void recognize_escape(recognize_T *recognize_p)
{
    __asm__ __volatile__("" : : "r"(recognize_p));
}
}

extern "C" {
#else
#define RECOGNIZE_ADDRESS(variable) (const void *)&(variable)
#define RECOGNIZE_POINTER(pointer) __asm__ __volatile__("" : : "r"(pointer));
#endif

void recognize_enter(int, int, int *) __attribute__((__nothrow__));
int recognize_iterate(int) __attribute__((__nothrow__));
void recognize_leave(int *) __attribute__((__nothrow__));
void recognize_name(const void *, int) __attribute__((__nothrow__));
void recognize_born(const void *, __SIZE_TYPE__) __attribute__((__nothrow__));

/* Only the run-time code touches the variable, so that it is never tracked itself. */
#define RECOGNIZE_ENTER(loop, is_nest) \
    int recognize_loop_##loop __attribute__((__cleanup__(recognize_leave))); \
    recognize_enter(loop, is_nest, &recognize_loop_##loop);
#define RECOGNIZE_NEST(loop) RECOGNIZE_ENTER(loop, 1)
#define RECOGNIZE_LOOP(loop) RECOGNIZE_ENTER(loop, 0)

/* The compiler reports only accesses to memory. What a loop lets escape stays there. */
#define RECOGNIZE_TRIP(loop, escapes) \
    if (recognize_iterate(loop)) { \
        escapes \
    }
#define RECOGNIZE_OBJECT(variable) __asm__ __volatile__("" : : "r"(RECOGNIZE_ADDRESS(variable)));
#define RECOGNIZE_SCALAR(variable, name) recognize_name(RECOGNIZE_ADDRESS(variable), name);
#define RECOGNIZE_BORN(variable) recognize_born(RECOGNIZE_ADDRESS(variable), sizeof(variable));

/* Such a variable has no address. */
#define register

/* A copy that the compiler expands in place would not be seen. */
void *__wrap_memcpy(void *, const void *, __SIZE_TYPE__);
void *__wrap_memmove(void *, const void *, __SIZE_TYPE__);
void *__wrap_memset(void *, int, __SIZE_TYPE__);
#define __builtin_memcpy __wrap_memcpy
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset

#ifdef __cplusplus
}
#endif
#endif
