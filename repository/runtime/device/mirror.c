/* A thread's copies of host memory on a device. Whatever reaches the device needs its lock. */
#pragma once
#include "device/piece.c"

typedef struct recognize_part {
    struct recognize_part *next;
    recognize_area piece;
    recognize_buffer *mask; /* if only some elements count: a byte for each */
    char *data, *marks;     /* where the host can read them, on their way back */
} recognize_part;

/* A launch that the CPU can repeat. */
typedef struct recognize_entry {
    struct recognize_entry *next;
    void (*twin)(void *const *values);
    void **values;
} recognize_entry;

/* Host memory stays as it was before the journal's first launch until every result has arrived,
 * so the journal can make up for a device that fails. */
static __thread struct {
    recognize_backend *device;
    recognize_buffer *mirrors;     /* of host ranges that do not overlap */
    recognize_part *valid, *dirty; /* what is current in them; what is current only there */
    recognize_entry *journal, *last;
    long launches;
    double repeats; /* 0 outside a hold */
} recognize_held;

/* The host address that a buffer starts at. Elements are aligned alike on both sides. */
static long recognize_base(const recognize_buffer *buffer)
{
    return buffer->host.low & ~15L;
}

static recognize_buffer *recognize_buffer_for(recognize_area host)
{
    recognize_buffer *buffer =
        recognize_take_buffer(recognize_held.device, (size_t)(host.high - (host.low & ~15L)));
    if (buffer) {
        buffer->host = host;
        buffer->has_input = 0;
    }
    return buffer;
}

/* The first mirror that shares an address with a piece's range. */
static recognize_buffer *recognize_mirror_of(const recognize_area *piece)
{
    recognize_buffer *mirror = recognize_held.mirrors;
    while (mirror && !recognize_may_meet(&mirror->host, piece)) mirror = mirror->next;
    return mirror;
}

/* Copies a piece to or from `host`, which stands for its lowest address. */
static int recognize_move(int up, recognize_buffer *buffer, const recognize_area *piece, char *host)
{
    recognize_runs runs;
    runs.end = piece->low;
    while (recognize_next_runs(piece, &runs))
        if (!(*recognize_held.device->copy)(up, buffer->memory, (size_t)(runs.at - recognize_base(buffer)),
                host + (runs.at - piece->low), (size_t)runs.width, (size_t)runs.count, (size_t)runs.pitch))
            return 0;
    return 1;
}

static int recognize_among(const recognize_part *part, const recognize_area *piece)
{
    while (part && (part->mask || !recognize_covers(&part->piece, piece))) part = part->next;
    return part != NULL;
}

static void recognize_remove_part(recognize_part **link)
{
    recognize_part *part = *link;
    *link = part->next;
    recognize_give_buffer(recognize_held.device, part->mask);
    free(part);
}

/* Puts a piece at the head of a list. Returns 0 if there is no memory. */
static int recognize_new_part(recognize_part **list, recognize_area piece)
{
    recognize_part *part = (recognize_part *)calloc(1, sizeof *part);
    if (!part) return 0;
    part->piece = piece;
    part->next = *list;
    *list = part;
    return 1;
}

/* Adds a piece to a list, joined with those of its mirror that it covers or continues. */
static int recognize_note(recognize_part **list, recognize_area piece)
{
    const recognize_buffer *mirror = recognize_mirror_of(&piece);
    recognize_part **link = list;
    if (piece.low >= piece.high || recognize_among(*list, &piece)) return 1;
    while (*link) {
        recognize_area other = (*link)->piece;
        int joined = !(*link)->mask && recognize_may_meet(&mirror->host, &other);
        if (joined && !recognize_covers(&piece, &other) && !recognize_extend(&piece, &other)) {
            joined = recognize_extend(&other, &piece);
            if (joined) piece = other;
        }
        if (joined) recognize_remove_part(link);
        link = joined ? list : &(*link)->next;
    }
    return recognize_new_part(list, piece) || recognize_failed(recognize_held.device, "no host memory", 0);
}

static void recognize_invalidate(const recognize_area *range)
{
    recognize_part **link = &recognize_held.valid;
    while (*link)
        if (recognize_may_meet(&(*link)->piece, range)) recognize_remove_part(link);
        else link = &(*link)->next;
}

/* Gives up a mirror, which must have nothing dirty. */
static void recognize_drop(recognize_buffer *mirror)
{
    recognize_buffer **link = &recognize_held.mirrors;
    while (*link != mirror) link = &(*link)->next;
    *link = mirror->next;
    recognize_invalidate(&mirror->host);
    recognize_give_buffer(recognize_held.device, mirror);
}

/* Empties the journal. With `replay`, the CPU first does what it lists. */
static void recognize_end_journal(int replay)
{
    while (recognize_held.journal) {
        recognize_entry *entry = recognize_held.journal;
        recognize_held.journal = entry->next;
        if (replay) (*entry->twin)(entry->values);
        free(entry);
    }
    recognize_held.launches = 0;
    while (recognize_held.dirty) recognize_remove_part(&recognize_held.dirty);
}

/* Makes the host current without the device's help, and forgets the copies. */
static void recognize_abandon(void)
{
    recognize_end_journal(1);
    while (recognize_held.mirrors) recognize_drop(recognize_held.mirrors);
}
