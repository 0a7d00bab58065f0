/* The elements that a region reads and writes, as its trace meets them. */
#pragma once
#include "verify/footprint.h"
#include "verify/bounds.c"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECOGNIZE_WIDEST sizeof(long double _Complex)
#define RECOGNIZE_PAGES_KEPT 256

/* Neighbouring elements of one place, and where their copies start in a snapshot. */
typedef struct {
    char *start;
    size_t bytes, size, at;
    int place;
} recognize_extent;

struct recognize_page *recognize_buckets[RECOGNIZE_BUCKETS];
const volatile void *recognize_sought;

static struct {
    struct recognize_page *pages, *idle;
    size_t page_count, idle_count;
    struct {
        size_t size;
        int place;
    } places[RECOGNIZE_NUMBER + 1];
    recognize_extent *runs; /* in the order of their addresses */
    size_t run_count, run_capacity, written_bytes;
} recognize_footprint;

static void *recognize_resized(void *memory, size_t bytes)
{
    memory = realloc(memory, bytes + 1);
    if (memory) return memory;
    fputs("recognize: there is not enough memory to compare this region\n", stderr);
    _exit(2);
}

struct recognize_page *recognize_find_page(unsigned long number)
{
    struct recognize_page **bucket = &recognize_buckets[number % RECOGNIZE_BUCKETS], *page;
    for (page = *bucket; page; page = page->next_in_bucket)
        if (page->number == number) return page;
    if ((page = recognize_footprint.idle) != NULL) {
        recognize_footprint.idle = page->next;
        recognize_footprint.idle_count--;
    } else {
        page = memset(recognize_resized(NULL, sizeof *page), 0, sizeof *page);
    }
    page->number = number;
    page->low = RECOGNIZE_PAGE;
    page->high = 0;
    page->next_in_bucket = *bucket;
    page->next = recognize_footprint.pages;
    recognize_footprint.page_count++;
    return *bucket = recognize_footprint.pages = page;
}

void recognize_mark(const volatile void *address, unsigned long size, int place)
{
    struct recognize_page *page = recognize_page_of(address);
    unsigned long offset = (unsigned long)address % RECOGNIZE_PAGE;
    recognize_error **errors = &page->errors[size > 4];
    page->marks[offset] = (unsigned char)place;
    if (offset < page->low) page->low = offset;
    if (offset >= page->high) page->high = offset + 1;
    recognize_footprint.places[place & RECOGNIZE_NUMBER].size = size;
    recognize_footprint.places[place & RECOGNIZE_NUMBER].place = place & ~RECOGNIZE_WRITTEN;
    if (!(place & RECOGNIZE_WRITTEN)) return;
    if (!*errors) *errors = recognize_resized(NULL, RECOGNIZE_PAGE / (size > 4 ? 8 : 4) * sizeof **errors);
    if (!page->before) page->before = recognize_resized(NULL, RECOGNIZE_PAGE + RECOGNIZE_WIDEST);
    memcpy(page->before + offset, (const void *)address, size);
}

static void recognize_add_element(char *address, int mark)
{
    size_t size = recognize_footprint.places[mark & RECOGNIZE_NUMBER].size;
    size_t count = recognize_footprint.run_count;
    int place = recognize_footprint.places[mark & RECOGNIZE_NUMBER].place | mark;
    recognize_extent *run = count ? &recognize_footprint.runs[count - 1] : NULL;
    if (!run || run->place != place || run->start + run->bytes != address) {
        if (count == recognize_footprint.run_capacity) {
            recognize_footprint.run_capacity = 2 * count + 16;
            recognize_footprint.runs =
                recognize_resized(recognize_footprint.runs, (2 * count + 16) * sizeof *run);
        }
        run = &recognize_footprint.runs[recognize_footprint.run_count++];
        *run = (recognize_extent){address, 0, size, recognize_footprint.written_bytes, place};
    }
    run->bytes += size;
    if (mark & RECOGNIZE_WRITTEN) recognize_footprint.written_bytes += size;
}

static int recognize_by_number(const void *a, const void *b)
{
    unsigned long one = (*(struct recognize_page *const *)a)->number;
    unsigned long other = (*(struct recognize_page *const *)b)->number;
    return (one > other) - (one < other);
}

/* Merges the marked elements into runs of neighbours. */
static void recognize_find_runs(void)
{
    size_t count = 0, i, offset;
    struct recognize_page *page, **pages;
    pages = recognize_resized(NULL, recognize_footprint.page_count * sizeof *pages);
    for (page = recognize_footprint.pages; page; page = page->next) pages[count++] = page;
    qsort(pages, count, sizeof *pages, recognize_by_number);
    for (i = 0; i < count; i++)
        for (page = pages[i], offset = page->low; offset < page->high; offset++)
            if (page->marks[offset])
                recognize_add_element((char *)(page->number * RECOGNIZE_PAGE + offset), page->marks[offset]);
    free(pages);
}

#define RECOGNIZE_EACH_RUN(run) \
    for (run = recognize_footprint.runs; run < recognize_footprint.runs + recognize_footprint.run_count; run++)

static int recognize_is_output(const recognize_extent *run)
{
    return (run->place & RECOGNIZE_WRITTEN) && !(run->place & RECOGNIZE_TRACE_ONLY);
}

/* Undoes the trace's stores. */
static void recognize_undo_trace(void)
{
    const recognize_extent *run;
    char *at;
    RECOGNIZE_EACH_RUN (run)
        for (at = run->start; recognize_is_output(run) && at < run->start + run->bytes; at += run->size)
            memcpy(at, recognize_page_of(at)->before + (size_t)at % RECOGNIZE_PAGE, run->size);
}

static char *recognize_save_outputs(char *snapshot)
{
    const recognize_extent *run;
    snapshot = recognize_resized(snapshot, recognize_footprint.written_bytes);
    RECOGNIZE_EACH_RUN (run)
        if (recognize_is_output(run)) memcpy(snapshot + run->at, run->start, run->bytes);
    return snapshot;
}

static void recognize_restore_outputs(const char *snapshot)
{
    const recognize_extent *run;
    RECOGNIZE_EACH_RUN (run)
        if (recognize_is_output(run)) memcpy(run->start, snapshot + run->at, run->bytes);
}

static void recognize_forget_footprint(void)
{
    struct recognize_page *page;
    while ((page = recognize_footprint.pages) != NULL) {
        recognize_footprint.pages = page->next;
        recognize_buckets[page->number % RECOGNIZE_BUCKETS] = NULL;
        if (recognize_footprint.idle_count < RECOGNIZE_PAGES_KEPT) {
            if (page->low < page->high) memset(page->marks + page->low, 0, page->high - page->low);
            page->next = recognize_footprint.idle;
            recognize_footprint.idle = page;
            recognize_footprint.idle_count++;
        } else {
            free(page->errors[0]);
            free(page->errors[1]);
            free(page->before);
            free(page);
        }
    }
    recognize_footprint.page_count = recognize_footprint.run_count = 0;
    recognize_footprint.written_bytes = 0;
}
