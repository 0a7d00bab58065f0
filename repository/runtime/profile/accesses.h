/* What one access adds to the dependences, the critical path and the footprint. */

enum { STRIDES_AHEAD = 4 };

/* Whether the address is in the stack frame of a function that the iteration has called. */
HOT int is_of_a_call(const struct level *level, uintptr_t address)
{
    return address < level->stack && address >= STACK;
}

HOT void depend(
    enum kind kind, struct site *site, struct level *carrier, long source, long by, uintptr_t address)
{
    if (UNLIKELY(is_of_a_call(carrier, address))) return;
    struct tally **last = &site->at[carrier->number].tally[kind];
    ++*bin_of(last, kind, carrier->loop, site->number, source, by);
}

HOT void follow_write(enum kind kind, struct site *site, struct cell *cell, uintptr_t address)
{
    struct level *level = level_at(cell->written);
    if (cell->written < level->started)
        depend(kind, site, level, cell->writer, distance(level, cell->written), address);
}

/* Brings `read_by` up to date. The last read alone would hide those of other iterations. */
HOT unsigned readers(struct cell *cell)
{
    struct level *level = level_at(cell->read);
    unsigned found = cell->read_by & level->outward;
    if (cell->read >= level->started) return found;
    cell->earlier[level->slot] = cell->read;
    return found | level->own;
}

HOT void wait_for(int path, uint32_t depth)
{
    if (depth > ready[path]) ready[path] = depth;
}

__attribute__((noinline)) static void follow_value(struct site *site, struct cell *cell, uintptr_t address)
{
    follow_write(TRUE_DEPENDENCE, site, cell, address);
}

__attribute__((noinline)) static void read_written(struct site *site, struct cell *cell, uintptr_t address)
{
    uint32_t is_own = cell->written >= top->started; /* an iteration does not wait for itself */
    wait_for(OUTERMOST, cell->depth[OUTERMOST] - is_own);
    if (cell->written >= nest_began) wait_for(INNERMOST, cell->depth[INNERMOST] - is_own);
    if (is_own) return;
    /* The fast path: distance 1 from the same writer as last time, as in a sum. */
    struct tally *tally = site->at[top->number].tally[TRUE_DEPENDENCE];
    if (cell->written < top->previous || is_of_a_call(top, address) || !is_for(tally, top->loop, cell->writer)
        || tally->value[0] != 1)
        follow_value(site, cell, address);
    else tally->count[0]++;
}

HOT void read_cell(struct site *site, struct cell *cell, uintptr_t address)
{
    cell->read_by = cell->read < all_began ? 0 : readers(cell);
    cell->read = now;
    if (cell->written >= all_began) read_written(site, cell, address);
}

HOT void set_depths(struct cell *cell)
{
    cell->depth[OUTERMOST] = ready[OUTERMOST] + 1;
    cell->depth[INNERMOST] = ready[INNERMOST] + 1;
}

HOT void set_writer(const struct site *site, struct cell *cell)
{
    cell->written = now;
    cell->writer = site->number;
}

__attribute__((noinline)) static void overwrite(
    struct site *site, struct cell *cell, uintptr_t address, unsigned levels_read)
{
    for (; levels_read; levels_read &= levels_read - 1) {
        struct level *level = &levels[__builtin_ctz(levels_read)];
        moment read = cell->earlier[level->slot];
        int is_kept = read >= level->entered && read < level->started;
        depend(ANTI_DEPENDENCE, site, level, 0, is_kept ? distance(level, read) : 0, address);
    }
    follow_write(OUTPUT_DEPENDENCE, site, cell, address);
    set_writer(site, cell);
}

HOT void write_cell(struct site *site, struct cell *cell, uintptr_t address)
{
    unsigned levels_read = cell->read < all_began ? 0 : readers(cell);
    cell->read = cell->read_by = 0;
    set_depths(cell);
    if (levels_read || cell->written >= all_began) overwrite(site, cell, address, levels_read);
    else set_writer(site, cell);
}

HOT int is_new(const struct cell *cell)
{
    return cell->read < nest_began && cell->written < nest_began;
}

/* Neighbouring cells that are alike were accessed together, and count as one dependence. */
static void touch_range(struct site *site, uintptr_t address, size_t size, int writes)
{
    for (uintptr_t end = address + size; address < end; address += size) {
        size = part_in_page(address, end);
        struct page *page = page_for(address, size);
        struct cell *cell = cell_in(page, address), before;
        for (size_t at = 0; at < size >> page->shift; at++, cell++) {
            site->totals->footprint += is_new(cell) << page->shift;
            if (at && __builtin_memcmp(cell, &before, sizeof before) == 0) {
                *cell = cell[-1];
                continue;
            }
            before = *cell;
            if (writes) write_cell(site, cell, address);
            else read_cell(site, cell, address);
        }
    }
}

__attribute__((noinline)) static void touch_slowly(uintptr_t code, uintptr_t address, size_t size, int writes)
{
    struct site *site = find_site(code, address, size, writes);
    note_stride(site, address);
    touch_range(site, address, size, writes);
}

HOT void touch_cell(struct site *site, struct cell *cell, uintptr_t address, size_t size, int writes)
{
    if (is_new(cell)) site->totals->footprint += size;
    if (writes) write_cell(site, cell, address);
    else read_cell(site, cell, address);
}

/* Of a local scalar, only the values that it carries matter. */
HOT void touch_scalar(struct site *site, struct cell *cell, uintptr_t address, int writes)
{
    if (writes) {
        set_depths(cell);
        set_writer(site, cell);
    } else if (cell->written >= all_began) {
        read_written(site, cell, address);
    }
}

__attribute__((noinline)) static void touch_out_of_step(
    struct site *site, struct cell *cell, uintptr_t address, size_t size, int writes)
{
    __builtin_prefetch(cell, 1); /* it arrives while the stride is counted */
    note_stride(site, address);
    touch_cell(site, cell, address, size, writes);
}

/* Prefetches the cells along a long stride, such as a matrix's column, which the processor does not.
 * The site drops its cached page, so that its next access comes here too. */
HOT void look_ahead(struct site *site, uintptr_t address)
{
    struct page *page = known_page(address += STRIDES_AHEAD * site->stride);
    if (page && page->cells) __builtin_prefetch(cell_in(page, address), 1);
    site->page = NO_PAGE;
}

/* The usual access is by a known site to one whole cell, one more stride on in the next iteration.
 * All else is a tail call, which saves the hook from keeping registers. */
HOT void touch(uintptr_t code, uintptr_t address, size_t size, int writes)
{
    struct site *site = chain_of(code);
    if (UNLIKELY(site->key != key_of(code))) {
        touch_slowly(code, address, size, writes);
        return;
    }
    if (UNLIKELY((address ^ site->page) & ~(PAGE - size))) {
        struct page *page = known_page(address);
        if (UNLIKELY(!page || page->piece != size || address % size)) {
            touch_slowly(code, address, size, writes);
            return;
        }
        site->page = address - address % PAGE;
        site->cells = page->cells;
        if (site->stride != NO_STRIDE && labs((long)site->stride) > LINE) look_ahead(site, address);
    }
    struct cell *cell = &site->cells[address % PAGE / size];
    if (UNLIKELY(address - site->address != site->stride || site->last + 1 != now)) {
        if (site->is_scalar) touch_scalar(site, cell, address, writes);
        else touch_out_of_step(site, cell, address, size, writes);
        return;
    }
    site->address = address;
    site->last = now;
    ++*site->count;
    touch_cell(site, cell, address, size, writes);
}

/* Freeing a block counts as a write to each part of it that the running nests have used. */
static void release(uintptr_t code, uintptr_t start, size_t whole)
{
    struct site *site = find_site(code, start, 0, 1);
    for (uintptr_t address = start, end = start + whole, size; address < end; address += size) {
        struct page *page = known_page(address);
        size = part_in_page(address, end);
        if (!page || !page->cells) continue;
        struct cell *cell = cell_in(page, address), *last = cell_in(page, address + size - 1);
        for (; cell <= last; cell++)
            if (cell->read || cell->written) write_cell(site, cell, address);
    }
    forget(start, whole);
}
