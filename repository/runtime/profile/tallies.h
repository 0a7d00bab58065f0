/* What the dependence pass reports. It lies in files, so that it outlives a crash; every record is
 * a row of `long`, which recognizer/dynamic/profile/records.py reads. */
#include <errno.h>
#include <stdint.h>

#include "recognize_shared.h"

enum { BINS = 8, RECORDS_IN_A_FILE = 256 };
enum kind { TRUE_DEPENDENCE = 1, ANTI_DEPENDENCE, OUTPUT_DEPENDENCE, STRIDE };

struct loop_totals {
    long entered, finished, missed, trips, most_trips;
    long work;                                /* the trips of all loops that ran in it, too */
    long measured, iterations, critical_path; /* of a nest, over the executions that have a path */
};

/* A site is one instruction, as run by one nest. */
struct site_totals {
    long number, nest, module, address, scalar, size, writes, count, footprint;
};

/* A histogram of distances or of strides. The first few values get a bin each. */
struct tally {
    long kind, loop, site, source;
    long others, least, most, value[BINS], count[BINS];
    unsigned long filter; /* a bit for the hash of each value */
    struct tally *next;
};

static void *shared_file(const char *name, int number, size_t size)
{
    int error = errno;
    char whole[96];
    snprintf(
        whole, sizeof whole, "%s.%d-%p.%d", name, (int)getpid(), __extension__(void *) shared_file, number);
    void *memory = recognize_shared(whole, size);
    errno = error;
    return memory;
}

struct records {
    const char *name;
    size_t size;
    int used;
    char *file;
};

static void *new_record(struct records *records)
{
    int number = records->used / RECORDS_IN_A_FILE, place = records->used++ % RECORDS_IN_A_FILE;
    if (place == 0) records->file = shared_file(records->name, number, RECORDS_IN_A_FILE * records->size);
    return records->file + place * records->size;
}

HOT unsigned hash(long value)
{
    return value * 0x9e3779b97f4a7c15 >> 58;
}

__attribute__((noinline)) static struct tally *find_tally(enum kind kind, long loop, long site, long source)
{
    static struct records records = {"tallies", sizeof(struct tally), 0, NULL};
    static struct tally *chains[4093];
    struct tally **chain = &chains[(((site * 31 + source) * 31 + loop) * 5 + kind) % 4093], *found;

    for (found = *chain; found; found = found->next)
        if (found->kind == kind && found->loop == loop && found->site == site && found->source == source)
            return found;
    found = new_record(&records);
    *found = (struct tally){kind, loop, site, source, 0, INTPTR_MAX, INTPTR_MIN, .next = *chain};
    return *chain = found;
}

__attribute__((noinline)) static long *find_bin(struct tally *tally, long value)
{
    if (value < tally->least) tally->least = value;
    if (value > tally->most) tally->most = value;
    /* Most values of an irregular pattern have no bin, and this tells so without a search. */
    if (tally->count[BINS - 1] && !(tally->filter >> hash(value) & 1)) return &tally->others;
    for (int bin = 0; bin < BINS; bin++)
        if (tally->value[bin] == value || !tally->count[bin]) {
            tally->value[bin] = value;
            tally->filter |= 1ul << hash(value);
            return &tally->count[bin];
        }
    return &tally->others;
}

HOT int is_for(const struct tally *tally, long loop, long source)
{
    return tally && tally->loop == loop && tally->source == source;
}

/* `last` is where the site remembers the tally of this kind that it used before. */
HOT long *bin_of(struct tally **last, enum kind kind, long loop, long site, long source, long value)
{
    struct tally *tally = *last;
    if (UNLIKELY(!is_for(tally, loop, source))) tally = *last = find_tally(kind, loop, site, source);
    else if (LIKELY(tally->value[0] == value)) return &tally->count[0];
    return find_bin(tally, value);
}
