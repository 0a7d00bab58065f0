#pragma once
#include "verify/bounds.h"

#ifndef RECOGNIZE_PAGE
#define RECOGNIZE_PAGE 4096UL
#define RECOGNIZE_BUCKETS 65536
/* A place is an array or a variable: its number from 1, with one kind and one role. */
#define RECOGNIZE_NUMBER 0x7f
#define RECOGNIZE_WRITTEN 0x80
#define RECOGNIZE_SIGNED 0x100
#define RECOGNIZE_UNSIGNED 0x200
#define RECOGNIZE_REAL 0x400
#define RECOGNIZE_COMPLEX 0x800
#define RECOGNIZE_STORAGE 0x1000
#define RECOGNIZE_LIVE 0x2000
#define RECOGNIZE_DEAD 0x4000
#define RECOGNIZE_TRACE_ONLY 0x8000

struct recognize_page {
    struct recognize_page *next, *next_in_bucket;
    unsigned long number, low, high;
    recognize_error *errors[2]; /* of the written elements: those of 4 bytes, and the wider ones */
    char *before;
    unsigned char marks[RECOGNIZE_PAGE]; /* where an element starts, its place and if it is written */
};

extern struct recognize_page *recognize_buckets[RECOGNIZE_BUCKETS];
extern const volatile void *recognize_sought;
struct recognize_page *recognize_find_page(unsigned long);
void recognize_mark(const volatile void *, unsigned long, int);

RECOGNIZE_INLINE struct recognize_page *recognize_page_of(const volatile void *address)
{
    unsigned long number = (unsigned long)address / RECOGNIZE_PAGE;
    struct recognize_page *page = recognize_buckets[number % RECOGNIZE_BUCKETS];
    return __builtin_expect(page && page->number == number, 1) ? page : recognize_find_page(number);
}

RECOGNIZE_INLINE recognize_error *recognize_error_at(
    struct recognize_page *page, unsigned long offset, unsigned long size)
{
    return size > 4 ? &page->errors[1][offset / 8] : &page->errors[0][offset / 4];
}

RECOGNIZE_INLINE recognize_error recognize_load(
    const volatile void *address, unsigned long size, int place, double value)
{
    struct recognize_page *page = recognize_page_of(address);
    unsigned long offset = (unsigned long)address % RECOGNIZE_PAGE;
    if (page->marks[offset] & RECOGNIZE_WRITTEN) return *recognize_error_at(page, offset, size);
    if (__builtin_expect(!page->marks[offset], 0)) recognize_mark(address, size, place);
    return recognize_exact(value);
}

/* For an element of an array that the region does not write. */
RECOGNIZE_INLINE void recognize_read(const volatile void *address, unsigned long size, int place)
{
    unsigned long offset = (unsigned long)address % RECOGNIZE_PAGE;
    if (__builtin_expect(!recognize_page_of(address)->marks[offset], 0)) recognize_mark(address, size, place);
}

/* Comes before the store itself. Returns whether this is the element whose name is wanted. */
RECOGNIZE_INLINE int recognize_store(
    const volatile void *address, unsigned long size, int place, recognize_error error)
{
    struct recognize_page *page = recognize_page_of(address);
    unsigned long offset = (unsigned long)address % RECOGNIZE_PAGE;
    if (__builtin_expect(!(page->marks[offset] & RECOGNIZE_WRITTEN), 0))
        recognize_mark(address, size, place | RECOGNIZE_WRITTEN);
    *recognize_error_at(page, offset, size) = error;
    return address == recognize_sought;
}
#endif
