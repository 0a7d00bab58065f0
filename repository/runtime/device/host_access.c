/* What the host's own code calls inside a device data region.
 * Library symbols: malloc_usable_size */
#pragma once
#include "device/host_access.h"
#include "device/coherence.c"

extern size_t recognize_block_size(void *) __asm__("malloc_usable_size");

static recognize_piece recognize_range_piece(recognize_range range)
{
    return recognize_contiguous((long)range.recognize_low, (long)range.recognize_high);
}

RECOGNIZE_API void *recognize_host_access(unsigned long address, unsigned long bytes, int writes)
{
    const long low = (long)address;
    if (recognize_copies.mirrors) recognize_host_uses(recognize_contiguous(low, low + (long)bytes), 1, writes);
    return RECOGNIZE_AT(low);
}

RECOGNIZE_API int recognize_host_reads(recognize_range range)
{
    recognize_host_uses(recognize_range_piece(range), 1, 0);
    return 1;
}

RECOGNIZE_API int recognize_host_writes(recognize_range range)
{
    recognize_host_uses(recognize_range_piece(range), 1, 1);
    return 1;
}

RECOGNIZE_API void *recognize_host_frees(void *block)
{
    const long low = (long)(size_t)block;
    if (block && recognize_copies.mirrors)
        recognize_evict(recognize_contiguous(low, low + (long)recognize_block_size(block)));
    return block;
}

RECOGNIZE_API void recognize_host_leaves(const recognize_range *variable)
{
    recognize_evict(recognize_range_piece(*variable));
}

RECOGNIZE_API int recognize_or_sync(int passed)
{
    if (!passed) recognize_come_home();
    return passed;
}
