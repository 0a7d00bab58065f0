/* Memory that a region must leave alone: its inputs, and what lies around its outputs. */
#pragma once
#include "verify/record.c"
#ifdef __ELF__
/* No watch crosses a page, so this keeps every one away from the support code's own variables. */
__asm__(".pushsection .data\n.balign 4096\n.popsection\n.pushsection .bss\n.balign 4096\n.popsection");
#endif

#define RECOGNIZE_MARGIN 256
#define RECOGNIZE_LARGE_LOCAL 512

typedef struct {
    char *start;
    size_t bytes, at;
    const recognize_extent *run; /* the input that it is, or the output that it adjoins */
    int is_in_frame;
} recognize_watch;

static struct {
    recognize_watch *list;
    size_t count, bytes;
    char *snapshot;
    /* The stack frame of the region's function, and the address above which its arrays lie. */
    const char *frame_low, *frame_high, *frame_arrays;
} recognize_watches;

static int recognize_in_frame(const char *address)
{
    return address >= recognize_watches.frame_low && address < recognize_watches.frame_high;
}

static unsigned long recognize_word_at(const char *address)
{
    unsigned long word;
    memcpy(&word, address, sizeof word);
    return word;
}

/* glibc puts a block's size, a multiple of 16 with flags, in the word before it. */
static int recognize_is_heap_header(const char *address, unsigned long word)
{
    return (size_t)address % 16 == 8 && word >= 32 && !(word >> 47) && !(word & 8);
}

static void recognize_add_watch(const recognize_extent *run, char *start, char *end)
{
    if (end <= start) return;
    recognize_watches.list[recognize_watches.count++] = (recognize_watch){
        start, (size_t)(end - start), recognize_watches.bytes, run, recognize_in_frame(start)};
    recognize_watches.bytes += (size_t)(end - start);
}

/* How many bytes to watch after a run: the gap up to the array's next run, or else one more row. */
static size_t recognize_reach_after(
    const recognize_extent *run, const recognize_extent *previous, const recognize_extent *next)
{
    int number = run->place & RECOGNIZE_NUMBER;
    int has_previous = previous && (previous->place & RECOGNIZE_NUMBER) == number;
    if (next && (next->place & RECOGNIZE_NUMBER) == number) return RECOGNIZE_PAGE;
    if (recognize_in_frame(run->start)) /* the compiler's own temporaries lie below large arrays */
        return run->start > recognize_watches.frame_arrays && run->bytes >= RECOGNIZE_LARGE_LOCAL ? run->size
                                                                                                  : 0;
    if (!(run->place & (RECOGNIZE_REAL | RECOGNIZE_COMPLEX))) return run->size;
    return RECOGNIZE_MARGIN + (has_previous ? (size_t)(run->start - previous->start) : 0);
}

static void recognize_watch_around(
    const recognize_extent *run, const recognize_extent *previous, const recognize_extent *next)
{
    char *after = run->start + run->bytes, *before = run->start - run->size, *at;
    size_t reach = recognize_reach_after(run, previous, next);
    size_t room = (RECOGNIZE_PAGE - (size_t)after % RECOGNIZE_PAGE) % RECOGNIZE_PAGE;
    char *end = after + (reach < room ? reach : room);
    if (run->size <= sizeof(long) && (size_t)run->start % RECOGNIZE_PAGE >= run->size
        && !recognize_in_frame(before) && !(previous && previous->start + previous->bytes > before))
        recognize_add_watch(run, before, run->start);
    if (next && next->start < end) end = next->start;
    for (at = after + (8 - (size_t)after % 8) % 8; at < end; at += 8)
        if (recognize_is_heap_header(at, recognize_word_at(at))) {
            end = at + 8 < end ? at + 8 : end;
            break;
        }
    recognize_add_watch(run, after, end);
}

/* Without `margins`, only the inputs are watched. */
static void recognize_place_watches(int margins)
{
    const recognize_extent *run, *first = recognize_footprint.runs;
    size_t count = recognize_footprint.run_count;
    recognize_watches.list = recognize_resized(recognize_watches.list, 2 * count * sizeof(recognize_watch));
    recognize_watches.count = recognize_watches.bytes = 0;
    RECOGNIZE_EACH_RUN (run) {
        if (!(run->place & RECOGNIZE_STORAGE)) continue;
        if (!(run->place & RECOGNIZE_WRITTEN)) recognize_add_watch(run, run->start, run->start + run->bytes);
        else if (margins)
            recognize_watch_around(run, run > first ? run - 1 : NULL, run + 1 < first + count ? run + 1 : NULL);
    }
    recognize_watches.snapshot = recognize_resized(recognize_watches.snapshot, recognize_watches.bytes);
}

static void recognize_start_watching(void)
{
    const recognize_watch *watch = recognize_watches.list;
    for (; watch < recognize_watches.list + recognize_watches.count; watch++)
        memcpy(recognize_watches.snapshot + watch->at, watch->start, watch->bytes);
}

/* Whether a changed byte looks like a library's own work: a heap header, a pointer or a count. */
static int recognize_is_bookkeeping(const recognize_watch *watch, size_t offset)
{
    const recognize_extent *run = watch->run;
    const char *at = watch->start + offset, *word = at - (size_t)at % 8;
    size_t part = run->size / (run->place & RECOGNIZE_COMPLEX ? 2 : 1), i;
    unsigned long now = recognize_word_at(word), then = now;
    for (i = 0; i < 8; i++)
        if (word + i >= watch->start && word + i < watch->start + watch->bytes)
            ((char *)&then)[i] = recognize_watches.snapshot[watch->at + (size_t)(word + i - watch->start)];
    if (recognize_is_heap_header(word, then) && !watch->is_in_frame) return recognize_is_heap_header(word, now);
    if (!(run->place & (RECOGNIZE_REAL | RECOGNIZE_COMPLEX)) || now >> 47 || then >> 47) return 0;
    return part > sizeof(float) || (now | then) >> 32 || !((now | then) >> 23);
}

/* Finds the first byte that has changed. The original may use local arrays that the trace does not. */
static const recognize_watch *recognize_changed_watch(int in_frame_too, size_t *offset)
{
    const recognize_watch *watch = recognize_watches.list;
    for (; watch < recognize_watches.list + recognize_watches.count; watch++) {
        const char *then = recognize_watches.snapshot + watch->at;
        if ((watch->is_in_frame && !in_frame_too) || !memcmp(then, watch->start, watch->bytes)) continue;
        for (*offset = 0; *offset < watch->bytes; ++*offset)
            if (then[*offset] != watch->start[*offset]
                && !(recognize_is_output(watch->run) && recognize_is_bookkeeping(watch, *offset)))
                return watch;
    }
    return NULL;
}

static void recognize_undo_strays(void)
{
    const recognize_watch *watch;
    size_t offset;
    while ((watch = recognize_changed_watch(1, &offset)) != NULL)
        memcpy(watch->start, recognize_watches.snapshot + watch->at, watch->bytes);
}
