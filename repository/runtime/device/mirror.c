/* Mirrors: a thread's device copies of host memory. Whatever calls the device needs the device lock. */
#pragma once
#include "device/piece.c"

typedef struct recognize_piece_node {
    struct recognize_piece_node *next;
    recognize_piece piece;
    recognize_buffer *mask; /* if writes are conditional: a byte for each element, set if it was written */
    char *data, *marks;     /* the piece and its mask in host memory, during a sync to the host */
} recognize_piece_node;

/* A launch, with what its CPU fallback needs to repeat it. */
typedef struct recognize_journal_entry {
    struct recognize_journal_entry *next;
    void (*fallback)(void *const *values);
    void **values;
} recognize_journal_entry;

/* The journal lists the launches since the last sync to the host. Their inputs in host memory stay
 * unchanged until every result has arrived, so the CPU can replay them if the device fails. */
static __thread struct {
    recognize_backend *device;
    recognize_buffer *mirrors;           /* their host ranges do not overlap */
    recognize_piece_node *valid, *dirty; /* up to date on the device; up to date only there */
    recognize_journal_entry *journal, *last;
    long launches;
    double repeats; /* how often the data region expects to run each kernel; 0 outside one */
} recognize_copies;

/* The host address of a buffer's first byte, rounded down so that elements are aligned alike on both sides. */
static long recognize_buffer_base(const recognize_buffer *buffer)
{
    return buffer->host.low & ~15L;
}

static recognize_buffer *recognize_buffer_for(recognize_piece host)
{
    recognize_buffer *buffer =
        recognize_take_buffer(recognize_copies.device, (size_t)(host.high - (host.low & ~15L)));
    if (buffer) {
        buffer->host = host;
        buffer->has_input = 0;
    }
    return buffer;
}

/* The first mirror that shares an address with a piece's range. */
static recognize_buffer *recognize_mirror_of(const recognize_piece *piece)
{
    recognize_buffer *mirror = recognize_copies.mirrors;
    while (mirror && !recognize_may_overlap(&mirror->host, piece)) mirror = mirror->next;
    return mirror;
}

/* Copies a piece between a buffer and host memory, where its lowest byte is at `host`. */
static int recognize_copy_piece(
    int to_device, recognize_buffer *buffer, const recognize_piece *piece, char *host)
{
    recognize_runs runs;
    runs.end = piece->low;
    while (recognize_next_runs(piece, &runs))
        if (!(*recognize_copies.device->copy)(to_device, buffer->memory,
                (size_t)(runs.at - recognize_buffer_base(buffer)), host + (runs.at - piece->low),
                (size_t)runs.width, (size_t)runs.count, (size_t)runs.pitch))
            return 0;
    return 1;
}

static int recognize_list_covers(const recognize_piece_node *node, const recognize_piece *piece)
{
    while (node && (node->mask || !recognize_covers(&node->piece, piece))) node = node->next;
    return node != NULL;
}

static void recognize_remove_piece(recognize_piece_node **link)
{
    recognize_piece_node *node = *link;
    *link = node->next;
    recognize_give_buffer(recognize_copies.device, node->mask);
    free(node);
}

/* Puts a piece at the head of a list. Returns 0 if there is no memory. */
static int recognize_push_piece(recognize_piece_node **list, recognize_piece piece)
{
    recognize_piece_node *node = (recognize_piece_node *)calloc(1, sizeof *node);
    if (!node) return 0;
    node->piece = piece;
    node->next = *list;
    *list = node;
    return 1;
}

/* Adds a piece to a list, and merges into it the pieces of the same mirror that it covers or adjoins. */
static int recognize_merge_piece(recognize_piece_node **list, recognize_piece piece)
{
    const recognize_buffer *mirror = recognize_mirror_of(&piece);
    recognize_piece_node **link = list;
    if (piece.low >= piece.high || recognize_list_covers(*list, &piece)) return 1;
    while (*link) {
        recognize_piece other = (*link)->piece;
        int joined = !(*link)->mask && recognize_may_overlap(&mirror->host, &other);
        if (joined && !recognize_covers(&piece, &other) && !recognize_extend(&piece, &other)) {
            joined = recognize_extend(&other, &piece);
            if (joined) piece = other;
        }
        if (joined) recognize_remove_piece(link);
        link = joined ? list : &(*link)->next;
    }
    return recognize_push_piece(list, piece) || recognize_failed(recognize_copies.device, "no host memory", 0);
}

static void recognize_invalidate(const recognize_piece *range)
{
    recognize_piece_node **link = &recognize_copies.valid;
    while (*link)
        if (recognize_may_overlap(&(*link)->piece, range)) recognize_remove_piece(link);
        else link = &(*link)->next;
}

/* Returns a mirror to the pool. It must have no dirty piece. */
static void recognize_drop_mirror(recognize_buffer *mirror)
{
    recognize_buffer **link = &recognize_copies.mirrors;
    while (*link != mirror) link = &(*link)->next;
    *link = mirror->next;
    recognize_invalidate(&mirror->host);
    recognize_give_buffer(recognize_copies.device, mirror);
}

/* Empties the journal. With `replay`, each launch's CPU fallback runs first. */
static void recognize_end_journal(int replay)
{
    while (recognize_copies.journal) {
        recognize_journal_entry *entry = recognize_copies.journal;
        recognize_copies.journal = entry->next;
        if (replay) (*entry->fallback)(entry->values);
        free(entry);
    }
    recognize_copies.launches = 0;
    while (recognize_copies.dirty) recognize_remove_piece(&recognize_copies.dirty);
}

/* Recovers from a failure: the CPU recomputes what only the device had, and the mirrors are dropped. */
static void recognize_replay_on_cpu(void)
{
    recognize_end_journal(1);
    while (recognize_copies.mirrors) recognize_drop_mirror(recognize_copies.mirrors);
}
