/* Keeps host memory and its device copies (mirrors) coherent: uploads on demand, and syncs to the host. */
#pragma once
#include "device/mirror.c"

/* Maps a piece of a buffer, or downloads it to a temporary. `*view` can be read after the next wait. */
static int recognize_read_back(recognize_buffer *buffer, recognize_piece piece, char **view)
{
    recognize_backend *device = recognize_copies.device;
    size_t bytes = (size_t)(piece.high - piece.low);
    if (device->map) {
        *view = (*device->map)(buffer->memory, (size_t)(piece.low - recognize_buffer_base(buffer)), bytes);
        return *view != NULL;
    }
    *view = (char *)malloc(bytes);
    return *view ? recognize_copy_piece(0, buffer, &piece, *view)
                 : recognize_failed(device, "no host memory for the result", 0);
}

static void recognize_end_read_back(recognize_buffer *buffer, char *view)
{
    if (view && recognize_copies.device->map) (*recognize_copies.device->unmap)(buffer->memory, view);
    else free(view);
}

/* Starts a download. A failed one may spoil its destination, so it goes straight to the user's memory only
 * if the CPU fallback would not read that. Otherwise recognize_store_piece finishes it. */
static int recognize_download_piece(recognize_piece_node *node)
{
    recognize_buffer *mirror = recognize_mirror_of(&node->piece);
    recognize_piece moved = recognize_coalesced(node->piece);
    if (node->mask && !recognize_read_back(node->mask, node->mask->host, &node->marks)) return 0;
    if (node->mask || mirror->has_input || moved.pitch[1] != node->piece.pitch[1])
        return recognize_read_back(mirror, moved, &node->data);
    return recognize_copy_piece(0, mirror, &moved, RECOGNIZE_AT(moved.low));
}

/* A memcpy of constant size is inlined, which matters if each run is one element. */
static __inline__ void recognize_store_run(const recognize_piece_node *node, long at, long bytes)
{
    const char *from = node->data + (at - node->piece.low);
    if (bytes == 4) memcpy(RECOGNIZE_AT(at), from, 4);
    else if (bytes == 8) memcpy(RECOGNIZE_AT(at), from, 8);
    else memcpy(RECOGNIZE_AT(at), from, (size_t)bytes);
}

static void recognize_store_piece(const recognize_piece_node *node)
{
    recognize_runs runs;
    long i, first;
    if (node->mask) {
        long count = node->mask->host.high, size = (node->piece.high - node->piece.low) / count;
        for (i = 0; i < count; i++) {
            first = i;
            while (i < count && node->marks[i]) i++;
            if (i > first) recognize_store_run(node, node->piece.low + first * size, (i - first) * size);
        }
        return;
    }
    runs.end = node->piece.low;
    while (recognize_next_runs(&node->piece, &runs))
        for (i = 0; i < runs.count; i++) recognize_store_run(node, runs.at + i * runs.pitch, runs.width);
}

/* Downloads every dirty piece. If that fails, replays the journal, drops the mirrors and returns 0. */
static int recognize_sync_to_host(void)
{
    recognize_buffer *mirror;
    recognize_piece_node *node;
    int ok;
    if (!recognize_copies.mirrors) return 1;
    ok = !recognize_copies.device->disabled;
    for (node = recognize_copies.dirty; ok && node; node = node->next) ok = recognize_download_piece(node);
    ok &= (*recognize_copies.device->wait)();
    for (node = recognize_copies.dirty; node; node = node->next) {
        if (ok && node->data) recognize_store_piece(node);
        recognize_end_read_back(recognize_mirror_of(&node->piece), node->data);
        recognize_end_read_back(node->mask, node->marks);
    }
    for (mirror = recognize_copies.mirrors; mirror; mirror = mirror->next)
        mirror->has_input |= recognize_copies.dirty != NULL;
    if (ok) recognize_end_journal(0);
    else recognize_replay_on_cpu();
    return ok;
}

static int recognize_sync_and_drop(void)
{
    int ok = recognize_sync_to_host();
    while (recognize_copies.mirrors) recognize_drop_mirror(recognize_copies.mirrors);
    return ok;
}

/* A thread has copies on one device at a time. */
static void recognize_select_device(recognize_backend *device)
{
    if (recognize_copies.device != device) (void)recognize_sync_and_drop();
    recognize_copies.device = device;
}

/* Syncs to the host and drops the mirrors, for a caller that does not have the device lock. */
static void recognize_come_home(void)
{
    if (!recognize_copies.mirrors) return;
    recognize_lock_devices();
    (void)recognize_sync_and_drop();
    recognize_unlock_devices();
}

/* Makes one mirror cover a range. It replaces those that overlap it, so earlier device addresses go stale. */
static int recognize_ensure_mirror(recognize_piece range)
{
    recognize_buffer *mirror;
    while ((mirror = recognize_mirror_of(&range)) != NULL) {
        if (recognize_covers(&mirror->host, &range)) return 1;
        if (recognize_copies.dirty && !recognize_sync_to_host()) return 0;
        if (mirror->host.low < range.low) range.low = mirror->host.low;
        if (mirror->host.high > range.high) range.high = mirror->host.high;
        recognize_drop_mirror(mirror);
    }
    mirror = recognize_buffer_for(recognize_contiguous(range.low, range.high));
    if (!mirror) return 0;
    mirror->next = recognize_copies.mirrors;
    recognize_copies.mirrors = mirror;
    return 1;
}

/* Syncs to the host first if the device has newer data for any of the piece. */
static int recognize_upload_piece(recognize_buffer *buffer, const recognize_piece *piece)
{
    const recognize_piece_node *node = recognize_copies.dirty;
    while (node && !recognize_may_overlap(&node->piece, piece)) node = node->next;
    if (node && !recognize_sync_to_host()) return 0;
    buffer->has_input = 1;
    return recognize_copy_piece(1, buffer, piece, RECOGNIZE_AT(piece->low));
}

/* Unless the piece is valid in its mirror already, uploads `moved`, which covers it. */
static int recognize_ensure_valid(const recognize_piece *piece, recognize_piece moved)
{
    return piece->low >= piece->high || recognize_list_covers(recognize_copies.valid, piece)
        || (recognize_upload_piece(recognize_mirror_of(piece), &moved)
            && recognize_merge_piece(&recognize_copies.valid, moved));
}
