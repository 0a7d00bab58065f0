/* Shadow memory: a cell for each piece of memory that a tracked nest has touched. A page's pieces
 * are as large as its smallest access, so two accesses share a cell only if they overlap. */

enum { PAGE_BITS = 12, PAGE = 1 << PAGE_BITS, TABLE_BITS = 18, TABLE = 1 << TABLE_BITS };
enum { EARLIER_READS = 3, HUGE_PAGE = 2 << 20, CHUNK = 2 * HUGE_PAGE };

typedef uint32_t moment; /* the iterations that have begun, of all loops; 0 is never */

struct cell {
    moment written, read;
    moment earlier[EARLIER_READS]; /* the reads behind `read_by`, by level in rotation */
    uint32_t depth[2];             /* of the write, on the outermost and innermost nest's path */
    uint16_t writer;
    uint16_t read_by; /* the levels of which an earlier iteration has read it since the write */
};

struct page {
    struct cell *cells;
    unsigned piece, shift; /* a cell stands for this many bytes, which is 1 << shift */
};

static struct page *tables[TABLE];

static void page_was_split(uintptr_t page); /* invalidates cached pointers to its cells */

/* Not from malloc, which is the program's. */
static void *allocate(size_t size)
{
    static char *next, *end;
    size = (size + 127) / 64 * 64; /* the gap keeps a matrix's column from one set of the cache */
    if ((size_t)(end - next) < size) {
        int error = errno;
        size_t whole = (size > CHUNK ? size : CHUNK) + HUGE_PAGE;
        next = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (next == MAP_FAILED) {
            perror("recognize: no memory to track the accesses");
            abort();
        }
        next += -(uintptr_t)next % HUGE_PAGE;
        end = next + whole - HUGE_PAGE;
        if (size <= CHUNK) madvise(next, end - next, MADV_HUGEPAGE);
        errno = error;
    }
    next += size;
    return next - size;
}

HOT struct page **table_of(uintptr_t address)
{
    return &tables[(address >> (PAGE_BITS + TABLE_BITS)) % TABLE];
}

HOT struct page *known_page(uintptr_t address)
{
    struct page *table = *table_of(address);
    return table ? &table[(address >> PAGE_BITS) % TABLE] : NULL;
}

HOT struct cell *cell_in(const struct page *page, uintptr_t address)
{
    return &page->cells[address % PAGE >> page->shift];
}

/* The page, with cells small enough for this range to be a whole number of them. */
static struct page *page_for(uintptr_t address, size_t size)
{
    unsigned shift = __builtin_ctzl(address | size | 8);
    if (!*table_of(address)) *table_of(address) = allocate(TABLE * sizeof(struct page));
    struct page *page = known_page(address);
    if (!page->cells || shift < page->shift) {
        struct cell *cells = allocate((PAGE >> shift) * sizeof *cells);
        for (int at = 0; page->cells && at < PAGE >> shift; at++)
            cells[at] = page->cells[at >> (page->shift - shift)];
        if (page->cells) page_was_split(address - address % PAGE);
        *page = (struct page){cells, 1 << shift, shift};
    }
    return page;
}

static size_t part_in_page(uintptr_t address, uintptr_t end)
{
    size_t left = PAGE - address % PAGE;
    return end - address < left ? end - address : left;
}

/* Memory that is used again for something else carries no dependence. */
static void forget(uintptr_t address, size_t size)
{
    for (uintptr_t end = address + size; address < end; address += size) {
        struct page *page = known_page(address);
        size = part_in_page(address, end);
        if (!page || !page->cells) continue;
        page = page_for(address, size);
        __real_memset(cell_in(page, address), 0, (size >> page->shift) * sizeof(struct cell));
    }
}
