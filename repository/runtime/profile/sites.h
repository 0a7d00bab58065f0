/* The instructions that access memory, and how each one's address moves. */
#include <link.h>
#include <sys/stat.h>

enum { LINE = 64, SLOTS = 1 << 16, SHORTEST_CALL = 4 };

struct site_level {
    uintptr_t first; /* the site's first address in the last iteration that ran it */
    struct tally *tally[STRIDE + 1];
};

struct site {
    uintptr_t key;  /* of the code and the nest */
    uintptr_t page; /* of its last access, or NO_PAGE */
    struct cell *cells;
    uintptr_t address, stride;
    long *count; /* of that stride, if it was along the innermost loop; so is `level` */
    struct site_totals *totals;
    moment last;
    uint16_t number;
    uint8_t level, is_scalar;
    struct site *next, *older;
    struct site_level *at;
} __attribute__((aligned(LINE)));

static const uintptr_t NO_STRIDE = INTPTR_MIN, NO_PAGE = INTPTR_MIN;

/* The first site of each chain lies in the table, which saves every access a load. */
static struct site sites[SLOTS], *newest;

static void page_was_split(uintptr_t page)
{
    for (struct site *site = newest; site; site = site->older)
        if (site->page == page) site->page = NO_PAGE;
}

HOT uintptr_t key_of(uintptr_t code)
{
    return code + nest_salt;
}

HOT struct site *chain_of(uintptr_t code)
{
    return &sites[key_of(code) / SHORTEST_CALL % SLOTS];
}

/* Links the executable or library that holds the site into the data folder, for its debug information. */
static int keep_module(struct dl_phdr_info *module, size_t size __attribute__((unused)), void *site)
{
    struct site_totals *totals = site;
    const char *file = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
    uintptr_t address = totals->address - module->dlpi_addr;
    char kept[sizeof RECOGNIZE_DATA + 32];
    struct stat status;

    for (int at = 0; at < module->dlpi_phnum; at++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[at];
        if (part->p_type != PT_LOAD || address - part->p_vaddr >= part->p_memsz) continue;
        if (stat(file, &status) != 0) return 1;
        totals->address = address;
        totals->module = status.st_ino;
        snprintf(kept, sizeof kept, "%s/module.%ld", RECOGNIZE_DATA, totals->module);
        linkat(AT_FDCWD, file, AT_FDCWD, kept, AT_SYMLINK_FOLLOW);
        return 1;
    }
    return 0;
}

/* `code` is the address to which a hook returns. */
static struct site *find_site(uintptr_t code, uintptr_t address, size_t size, int writes)
{
    static struct records records = {"sites", sizeof(struct site_totals), 0, NULL};
    struct site *site = chain_of(code);

    for (; site->key; site = site->next) {
        if (site->key == key_of(code)) return site;
        if (!site->next) site->next = allocate(sizeof *site);
    }
    if (records.used == UINT16_MAX - 1) give_up();
    int error = errno;
    site->at = allocate(LEVELS * sizeof *site->at);
    site->key = key_of(code);
    site->stride = NO_STRIDE;
    site->page = NO_PAGE;
    site->older = newest;
    site->totals = new_record(&records);
    site->number = records.used;
    *site->totals =
        (struct site_totals){site->number, top->nest->loop, 0, code - 1, name_at(address), size, writes, 0, 0};
    site->is_scalar = site->totals->scalar != 0;
    dl_iterate_phdr(keep_module, site->totals);
    errno = error;
    return newest = site;
}

/* An access counts either as a stride or in the site's total. */
HOT void note_stride(struct site *site, uintptr_t address)
{
    struct level *level = level_at(site->last);
    int number = level->number;
    if (site->stride != NO_STRIDE) site->at[site->level].first = site->address;
    site->stride = NO_STRIDE;
    if (site->last < level->started) {
        struct tally **last = &site->at[number].tally[STRIDE];
        long stride = address - site->at[number].first;
        site->count = bin_of(last, STRIDE, level->loop, site->number, 0, stride);
        ++*site->count;
        site->at[number].first = address;
        site->level = number;
        if (level == top) site->stride = stride;
    } else {
        site->totals->count++;
    }
    for (; level < top; level++) site->at[++number].first = address;
    site->address = address;
    site->last = now;
}
