#pragma once

/* Whether a pointer leads to a function in one of the program's lists of pure functions. With a
 * name, it must be the one that is listed under that name. */
#ifdef __cplusplus
#define RECOGNIZE_IS_LISTED(pointer, name) recognize_is_listed(reinterpret_cast<void (*)(void)>(pointer), name)
#else
#define RECOGNIZE_IS_LISTED(pointer, name) recognize_is_listed((void (*)(void))(pointer), name)
#endif
#define RECOGNIZE_IS_PURE(pointer) RECOGNIZE_IS_LISTED(pointer, "")
RECOGNIZE_API int recognize_is_listed(void (*function)(void), const char *name);

/* The pointer of this type that a std::function holds, or null. */
#ifdef __GXX_RTTI
#define RECOGNIZE_HELD(wrapper, type) \
    ((wrapper)->template target<type>() ? *(wrapper)->template target<type>() : nullptr)
#else
#define RECOGNIZE_HELD(wrapper, type) static_cast<type>(nullptr)
#endif

/* Whether `typeid(*object).name()` is this name, for an object with virtual functions. */
RECOGNIZE_API int recognize_class_is(const void *object, const char *name);
