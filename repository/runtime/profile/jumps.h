/* The linker sends each longjmp here. The pass that includes this has defined `leave_all`. */

#define WRAP_JUMP(name) \
    void __real_##name(void *place, int value); \
    void __wrap_##name(void *place, int value) \
    { \
        leave_all(); \
        __real_##name(place, value); \
    }

WRAP_JUMP(longjmp)
WRAP_JUMP(_longjmp)
WRAP_JUMP(siglongjmp)
WRAP_JUMP(__longjmp_chk)
