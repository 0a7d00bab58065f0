/* When and how data crosses between the host and its mirrors. */
#pragma once
#include "device/mirror.c"

/* Makes a piece of a buffer readable on the host, from the next wait on. */
static int recognize_look(recognize_buffer *buffer, recognize_area piece, char **seen)
{
    recognize_backend *device = recognize_held.device;
    size_t bytes = (size_t)(piece.high - piece.low);
    if (device->map) {
        *seen = (*device->map)(buffer->memory, (size_t)(piece.low - recognize_base(buffer)), bytes);
        return *seen != NULL;
    }
    *seen = (char *)malloc(bytes);
    return *seen ? recognize_move(0, buffer, &piece, *seen)
                 : recognize_failed(device, "no host memory for the result", 0);
}

static void recognize_look_away(recognize_buffer *buffer, char *seen)
{
    if (seen && recognize_held.device->map) (*recognize_held.device->unmap)(buffer->memory, seen);
    else free(seen);
}

/* A failed copy may spoil its destination, so only what the CPU would not read goes there directly. */
static int recognize_fetch(recognize_part *part)
{
    recognize_buffer *mirror = recognize_mirror_of(&part->piece);
    recognize_area moved = recognize_bridged(part->piece);
    if (part->mask && !recognize_look(part->mask, part->mask->host, &part->marks)) return 0;
    if (part->mask || mirror->has_input || moved.pitch[1] != part->piece.pitch[1])
        return recognize_look(mirror, moved, &part->data);
    return recognize_move(0, mirror, &moved, RECOGNIZE_AT(moved.low));
}

/* The usual sizes of an element are copied without a call. */
static __inline__ void recognize_store_run(const recognize_part *part, long at, long bytes)
{
    const char *from = part->data + (at - part->piece.low);
    if (bytes == 4) memcpy(RECOGNIZE_AT(at), from, 4);
    else if (bytes == 8) memcpy(RECOGNIZE_AT(at), from, 8);
    else memcpy(RECOGNIZE_AT(at), from, (size_t)bytes);
}

static void recognize_store_part(const recognize_part *part)
{
    recognize_runs runs;
    long i, first;
    if (part->mask) {
        long count = part->mask->host.high, size = (part->piece.high - part->piece.low) / count;
        for (i = 0; i < count; i++) {
            first = i;
            while (i < count && part->marks[i]) i++;
            if (i > first) recognize_store_run(part, part->piece.low + first * size, (i - first) * size);
        }
        return;
    }
    runs.end = part->piece.low;
    while (recognize_next_runs(&part->piece, &runs))
        for (i = 0; i < runs.count; i++) recognize_store_run(part, runs.at + i * runs.pitch, runs.width);
}

/* Makes the host current. Returns 0 if that took the journal; the copies are then gone. */
static int recognize_flush(void)
{
    recognize_buffer *mirror;
    recognize_part *part;
    int ok;
    if (!recognize_held.mirrors) return 1;
    ok = !recognize_held.device->given_up;
    for (part = recognize_held.dirty; ok && part; part = part->next) ok = recognize_fetch(part);
    ok &= (*recognize_held.device->wait)();
    for (part = recognize_held.dirty; part; part = part->next) {
        if (ok && part->data) recognize_store_part(part);
        recognize_look_away(recognize_mirror_of(&part->piece), part->data);
        recognize_look_away(part->mask, part->marks);
    }
    for (mirror = recognize_held.mirrors; mirror; mirror = mirror->next)
        mirror->has_input |= recognize_held.dirty != NULL;
    if (ok) recognize_end_journal(0);
    else recognize_abandon();
    return ok;
}

/* Makes the host current, and forgets the copies. */
static int recognize_settle(void)
{
    int ok = recognize_flush();
    while (recognize_held.mirrors) recognize_drop(recognize_held.mirrors);
    return ok;
}

/* A thread has copies on one device at a time. */
static void recognize_turn_to(recognize_backend *device)
{
    if (recognize_held.device != device) (void)recognize_settle();
    recognize_held.device = device;
}

/* The same as recognize_settle, for a caller that does not have the lock. */
static void recognize_come_home(void)
{
    if (!recognize_held.mirrors) return;
    recognize_lock_devices();
    (void)recognize_settle();
    recognize_unlock_devices();
}

/* Makes one mirror hold a whole range. It may replace others, so addresses are taken afterwards. */
static int recognize_make_room(recognize_area range)
{
    recognize_buffer *mirror;
    while ((mirror = recognize_mirror_of(&range)) != NULL) {
        if (recognize_covers(&mirror->host, &range)) return 1;
        if (recognize_held.dirty && !recognize_flush()) return 0;
        if (mirror->host.low < range.low) range.low = mirror->host.low;
        if (mirror->host.high > range.high) range.high = mirror->host.high;
        recognize_drop(mirror);
    }
    mirror = recognize_buffer_for(recognize_whole(range.low, range.high));
    if (!mirror) return 0;
    mirror->next = recognize_held.mirrors;
    recognize_held.mirrors = mirror;
    return 1;
}

/* Copies a piece from the host, once that is current there. */
static int recognize_send_piece(recognize_buffer *buffer, const recognize_area *piece)
{
    const recognize_part *part = recognize_held.dirty;
    while (part && !recognize_may_meet(&part->piece, piece)) part = part->next;
    if (part && !recognize_flush()) return 0;
    buffer->has_input = 1;
    return recognize_move(1, buffer, piece, RECOGNIZE_AT(piece->low));
}

/* Makes a piece current in its mirror by sending `moved`, which covers it, unless it already is. */
static int recognize_provide(const recognize_area *piece, recognize_area moved)
{
    return piece->low >= piece->high || recognize_among(recognize_held.valid, piece)
        || (recognize_send_piece(recognize_mirror_of(piece), &moved)
            && recognize_note(&recognize_held.valid, moved));
}
