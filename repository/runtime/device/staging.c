/* Host memory in which downloads wait until all have succeeded. New pages cost more than the copy itself,
 * so one block is kept for each back end, under the device lock, and is pinned if the back end can do that. */
#pragma once
#include "device/backend.c"

#ifndef RECOGNIZE_MOST_STAGED
#define RECOGNIZE_MOST_STAGED 0x40000000UL /* the bytes in the largest block that is kept */
#endif

static void recognize_free_staging(recognize_backend *device)
{
    if (device->is_pinned) (*device->unpin)(device->staging);
    else free(device->staging);
    device->staging = NULL;
    device->staging_bytes = 0;
    device->is_pinned = 0;
}

/* The room that one download needs in the block, so that the next is aligned. */
static size_t recognize_staged_bytes(size_t bytes)
{
    return (bytes + 255) / 256 * 256;
}

/* Returns 0 if there is no memory. */
static int recognize_reserve_staging(recognize_backend *device, size_t bytes)
{
    if (bytes <= device->staging_bytes) return 1;
    recognize_free_staging(device);
    device->is_pinned = device->pin && bytes >= 0x10000 && bytes <= RECOGNIZE_MOST_STAGED
        && (*device->pin)(&device->staging, bytes);
    if (!device->is_pinned) device->staging = malloc(bytes);
    if (!device->staging) return recognize_failed(device, "no host memory for the result", 0);
    device->staging_bytes = bytes;
    return 1;
}

static void recognize_end_staging(recognize_backend *device)
{
    if (device->staging_bytes > RECOGNIZE_MOST_STAGED) recognize_free_staging(device);
}
