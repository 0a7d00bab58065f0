#pragma once
#include <string.h>
#include "unit.h"
#include "indirect.h"

#ifdef __ELF__
/* The linker joins the lists of all files, and gives the ends of the result these names. */
extern const char recognize_first_listed[] __asm__("__start_recognize_pure") __attribute__((__weak__));
extern const char recognize_after_listed[] __asm__("__stop_recognize_pure") __attribute__((__weak__));
#endif

RECOGNIZE_API int recognize_is_listed(void (*function)(void), const char *name)
{
#ifdef __ELF__
    struct {
        void (*function)(void);
        const char *name;
    } entry;
    const char *at;
    for (at = recognize_first_listed; function && at < recognize_after_listed; at += sizeof entry) {
        memcpy(&entry, at, sizeof entry);
        if (entry.function == function && (!*name || !strcmp(entry.name, name))) return 1;
    }
#endif
    return (void)function, (void)name, 0;
}

/* By the Itanium C++ ABI, so that it needs no <typeinfo> and builds under -fno-rtti. The object starts
 * with the address of its virtual functions, before which lies that of its std::type_info, if any. */
RECOGNIZE_API int recognize_class_is(const void *object, const char *name)
{
#ifdef __ELF__
    const char *table, *type, *own;
    memcpy(&table, object, sizeof table);
    memcpy(&type, table - sizeof type, sizeof type);
    if (type) return memcpy(&own, type + sizeof table, sizeof own), !strcmp(own, name);
#endif
    return (void)object, (void)name, 0;
}
