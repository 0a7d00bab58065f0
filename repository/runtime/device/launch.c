/* All of a launch but the launch itself: a target's `run` weighs, prepares, launches and finishes. */
#pragma once
#include "unit.h"
#include "log.c"
#include "device/job.c"

#ifndef RECOGNIZE_JOURNAL
#define RECOGNIZE_JOURNAL 65536 /* launches in a hold, after which the host is made current */
#endif
#define RECOGNIZE_MOST_PARTS 256
#define RECOGNIZE_MOST_RESIDENT 64

/* Weighs the work against the bytes that must move. To decline in a hold would move what is held. */
static int recognize_job_pays(const struct recognize_job *job, double per_byte)
{
    const recognize_buffer *mirror;
    const recognize_part *part;
    double moved = 0, held = 0, repeats = recognize_held.repeats > 1 ? recognize_held.repeats : 1;
    int i;
    if (job->unfit) return 0;
    for (i = 0; i < job->count; i++) {
        const recognize_argument *each = &job->arguments[i];
        int counted = each->kind != recognize_is_array || recognize_among(recognize_held.valid, &each->read);
        if (!counted) moved += recognize_volume(recognize_bridged(each->read));
        if (each->kind == recognize_is_mask) moved += 2 * recognize_volume(each->range);
    }
    for (part = job->written; part; part = part->next)
        if (!recognize_among(recognize_held.dirty, &part->piece)) moved += recognize_volume(part->piece);
    for (mirror = recognize_held.mirrors; mirror; mirror = mirror->next) held += recognize_volume(mirror->host);
    return recognize_enough(job->work,
        RECOGNIZE_THRESHOLD(launch) + RECOGNIZE_THRESHOLD(round_trip) / repeats
            + per_byte * (moved / repeats - held));
}

/* Unless the job has its own, chooses groups of at most `size` threads, `width` of them in a row
 * if there are rows enough. Both are powers of two. */
static void recognize_shape(struct recognize_job *job, long size, long width)
{
    long *threads = job->threads, left = job->most_groups;
    int d;
    if (threads[0] == 0) {
        threads[0] = threads[1] = 1;
        while (threads[0] < width && threads[0] < job->extent[0]) threads[0] *= 2;
        for (d = 1; d <= 3; d++)
            while (threads[0] * threads[1] * threads[2] < size && threads[d % 3] < job->extent[d % 3]
                && (d != 2 || threads[2] < 64))
                threads[d % 3] *= 2;
    }
    for (d = 2; d >= 0; d--) {
        long most = d > 0 && left > 65535 ? 65535 : left;
        job->groups[d] = (job->extent[d] - 1) / threads[d] + 1;
        if (job->groups[d] > most) job->groups[d] = most;
        left /= job->groups[d];
    }
}

static long recognize_group_count(const struct recognize_job *job)
{
    return job->groups[0] * job->groups[1] * job->groups[2];
}

static recognize_buffer *recognize_resident_copy(const recognize_area *piece)
{
    recognize_backend *device = recognize_held.device;
    recognize_area moved = recognize_bridged(*piece);
    recognize_buffer *buffer = device->resident;
    while (buffer && memcmp(&buffer->host, piece, sizeof *piece) != 0) buffer = buffer->next;
    if (buffer || (buffer = recognize_buffer_for(*piece)) == NULL) return buffer;
    if (!recognize_send_piece(buffer, &moved) || !(*device->wait)()) {
        recognize_give_buffer(device, buffer);
        return NULL;
    }
    buffer->next = device->resident;
    return device->resident = buffer;
}

/* The marks of one array add up until the host is next made current. */
static recognize_buffer *recognize_mask_for(const recognize_argument *array)
{
    long count = (array->range.high - array->range.low) / array->size;
    recognize_part *part;
    recognize_buffer *mask;
    for (part = recognize_held.dirty; part; part = part->next)
        if (part->mask && part->mask->host.high == count && part->piece.low == array->range.low
            && part->piece.high == array->range.high)
            return part->mask;
    mask = recognize_buffer_for(recognize_whole(0, count));
    if (mask && (*recognize_held.device->clear)(mask->memory, (size_t)count)
        && (recognize_new_part(&recognize_held.dirty, array->range)
            || recognize_failed(recognize_held.device, "no host memory", 0)))
        return recognize_held.dirty->mask = mask;
    recognize_give_buffer(recognize_held.device, mask);
    return NULL;
}

/* Finds an argument its buffer. An array that is never used gets none. */
static int recognize_bind(const struct recognize_job *job, recognize_argument *argument)
{
    if (argument->kind >= recognize_is_result) {
        long count = argument->kind == recognize_is_partials ? recognize_group_count(job) : 1;
        argument->buffer = recognize_buffer_for(recognize_whole(0, count * argument->size));
        return argument->buffer != NULL;
    }
    if (argument->range.low == argument->range.high) return 1;
    if (argument->kind == recognize_is_mask) {
        const recognize_argument *array = argument - 1;
        argument->bias = (array->address - array->range.low) / array->size;
        argument->buffer = recognize_mask_for(array);
        return argument->buffer != NULL;
    }
    if (argument->kind == recognize_is_array) argument->buffer = recognize_mirror_of(&argument->range);
    if (argument->buffer)
        argument->bias = (argument->address - recognize_base(argument->buffer)) / argument->size;
    return 1;
}

/* Keeps the lists that each launch searches short. */
static int recognize_tidy(recognize_backend *device)
{
    const recognize_buffer *buffer;
    const recognize_part *part;
    int parts = 0, residents = 0;
    for (part = recognize_held.valid; part; part = part->next) parts++;
    for (part = recognize_held.dirty; part; part = part->next) parts++;
    for (buffer = device->resident; buffer; buffer = buffer->next) residents++;
    return (parts <= RECOGNIZE_MOST_PARTS || recognize_settle())
        && (residents <= RECOGNIZE_MOST_RESIDENT || recognize_free_buffers(device, &device->resident));
}

/* Puts the inputs on the device. Uploads may flush, which ends masks, so those are bound last. */
static int recognize_prepare(struct recognize_job *job, recognize_backend *device)
{
    recognize_argument *each, *end = job->arguments + job->count;
    int ok;
    recognize_turn_to(device);
    ok = recognize_tidy(device);
    for (each = job->arguments; ok && each < end; each++)
        if (each->kind == recognize_is_array && each->range.low < each->range.high)
            ok = recognize_make_room(each->range);
    for (each = job->arguments; ok && each < end; each++)
        if (each->kind == recognize_is_array)
            ok = recognize_provide(&each->read, job->exact ? each->read : recognize_bridged(each->read));
        else if (each->read.low < each->read.high)
            ok = (each->buffer = recognize_resident_copy(&each->read)) != NULL;
    for (each = job->arguments; ok && each < end; each++) ok = recognize_bind(job, each);
    job->launched = ok;
    return ok;
}

/* Adds a launch to the journal, if there is room. */
static int recognize_record(const struct recognize_job *job)
{
    size_t i, count = (size_t)job->count;
    size_t front = (sizeof(recognize_entry) + count * sizeof(void *)) / sizeof(recognize_value) + 1;
    recognize_value *values;
    recognize_entry *entry;
    if (recognize_held.launches >= RECOGNIZE_JOURNAL) return 0;
    values = (recognize_value *)malloc((front + count) * sizeof *values);
    if (!values) return 0;
    entry = (recognize_entry *)(void *)values;
    entry->next = NULL;
    entry->twin = job->twin;
    entry->values = (void **)(entry + 1);
    for (i = 0; i < count; i++) {
        const recognize_argument *each = &job->arguments[i];
        values[front + i] = each->value;
        entry->values[i] = each->kind == recognize_is_value ? values[front + i].bytes
            : each->kind < recognize_is_mask                ? RECOGNIZE_AT(each->address)
                                                            : NULL;
    }
    *(recognize_held.journal ? &recognize_held.last->next : &recognize_held.journal) = entry;
    recognize_held.last = entry;
    recognize_held.launches++;
    return 1;
}

/* After a launch: fetches its results, and its arrays too unless they may stay. */
static int recognize_collect(const struct recognize_job *job)
{
    const recognize_part *part;
    int i, ok = 1, stays = recognize_held.repeats > 0, results = 0, writes = job->written != NULL;
    for (part = job->written; ok && part; part = part->next)
        ok = recognize_note(&recognize_held.dirty, part->piece)
            && recognize_note(&recognize_held.valid, part->piece);
    for (i = 0; ok && i < job->count; i++) {
        const recognize_argument *each = &job->arguments[i];
        writes |= each->kind == recognize_is_mask;
        if (each->kind < recognize_is_result) continue;
        results = 1;
        ok = recognize_move(0, each->buffer, &each->buffer->host, RECOGNIZE_AT(each->address));
    }
    if (results) ok &= (*recognize_held.device->wait)();
    if (!ok) return 0;
    for (part = job->touched; part; part = part->next) stays &= !recognize_mirror_of(&part->piece);
    if (!stays) return recognize_settle();
    return !writes || (job->twin && recognize_record(job)) || recognize_flush();
}

/* Ends a job that has taken this path, or none. Returns the number of its groups, or 0. */
static long recognize_end_job(struct recognize_job *job, const char *path)
{
    long groups = path ? recognize_group_count(job) : 0;
    if (!path) recognize_come_home();
    if (recognize_logging)
        recognize_log(
            job->name, job->rank, job->extent[2], job->extent[1], job->extent[0], path ? path : "loop");
    while (job->written) recognize_remove_part(&job->written);
    while (job->touched) recognize_remove_part(&job->touched);
    free(job->arguments);
    free(job);
    return groups;
}

/* Follows recognize_prepare and the launch, under the lock. Returns whether the work is done. */
static int recognize_finish(struct recognize_job *job, int ok)
{
    recognize_backend *device = recognize_held.device;
    int i;
    ok = ok && recognize_collect(job);
    for (i = 0; i < job->count; i++)
        if (job->arguments[i].kind >= recognize_is_result)
            recognize_give_buffer(device, job->arguments[i].buffer);
    if (ok) return 1;
    (void)(*device->wait)(); /* an upload may still be reading host memory */
    /* Once launched, the kernel may have changed the mirrors, and the caller will repeat it. */
    if (job->launched) recognize_abandon();
    else (void)recognize_settle();
    recognize_free_spare(device);
    return 0;
}
