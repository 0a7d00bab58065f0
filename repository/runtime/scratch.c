#pragma once
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#ifndef RECOGNIZE_KEEP
#define RECOGNIZE_KEEP 0x1000000UL /* bytes in the largest block that is kept for a later call */
#endif

/* Touching new pages costs several times as much as copying to them. So a few blocks are kept,
 * and large ones ask for huge pages. This header lies just before a block's data. */
typedef struct {
    void *start;
    size_t bytes;
} recognize_scratch;
static recognize_scratch *recognize_spares[4];

static recognize_scratch *recognize_swap_spare(int slot, recognize_scratch *block)
{
    return __atomic_exchange_n(&recognize_spares[slot], block, __ATOMIC_ACQ_REL);
}

static void *recognize_take_scratch(size_t bytes)
{
    size_t unit = bytes >= 0x200000 ? 0x200000 : 64, rounded = (bytes + unit - 1) / unit * unit;
    recognize_scratch *block = NULL;
    char *start;
    int slot;
    for (slot = 0; slot < 4 && !block; slot++) block = recognize_swap_spare(slot, NULL);
    if (block && block->bytes >= bytes) return block + 1;
    if (block) free(block->start);
    start = (char *)malloc(rounded + unit + sizeof *block);
    if (!start) return NULL;
    block = (recognize_scratch *)(void *)(start + (0 - (size_t)(start + sizeof *block)) % unit);
    block->start = start;
    block->bytes = rounded;
#ifdef MADV_HUGEPAGE
    if (unit > 64) (void)madvise(block + 1, rounded, MADV_HUGEPAGE); /* only a hint */
#endif
    return block + 1;
}

static void recognize_return_scratch(void *data)
{
    recognize_scratch *block = (recognize_scratch *)data - 1;
    int slot;
    for (slot = 0; slot < 4 && block && block->bytes <= RECOGNIZE_KEEP; slot++)
        block = recognize_swap_spare(slot, block);
    if (block) free(block->start);
}

__attribute__((__destructor__)) static void recognize_free_spares(void)
{
    int slot;
    for (slot = 0; slot < 4; slot++) {
        recognize_scratch *block = recognize_swap_spare(slot, NULL);
        if (block) free(block->start);
    }
}
