/* Compares dense units with their naive loops on random problems: dense COUNT [THREADS [UNIT]].
 * An operand's memory runs from its lowest element to its highest, next to an unreadable page.
 * Whatever else lies between holds NaN, is poisoned for the address sanitizer, and must not change.
 * With DENSE_PLAIN set, every problem is one that must reach the library. */
#include "dense.h"

#include <limits.h>
#include <math.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "checker.h"
#include "seeded.h"

enum { ROOM = 1 << 22, FENCE = 1 << 20 };

struct array {
    char letter, *bytes, *used;
    double *mirror;
    long count, first;
};

static int plain;

static int rarely(long odds) { return !plain && one_in(odds); }

static size_t size_of(char letter) {
    return letter == 's' ? sizeof(float) : letter == 'd' ? sizeof(double) : sizeof(long double);
}

static double get(struct array v, long i) {
    if (v.letter == 's') return ((float *)v.bytes)[i];
    return v.letter == 'd' ? ((double *)v.bytes)[i] : (double)((long double *)v.bytes)[i];
}

static void put(struct array v, long i, double value) {
    if (v.letter == 's') ((float *)v.bytes)[i] = (float)value;
    else if (v.letter == 'd') ((double *)v.bytes)[i] = value;
    else ((long double *)v.bytes)[i] = value;
    v.mirror[i] = get(v, i);
}

static char *fenced(int slot, size_t bytes) {
    static _Thread_local char *rooms[5];
    if (!rooms[slot]) {
        rooms[slot] = mmap(NULL, ROOM + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(rooms[slot] += FENCE, ROOM, PROT_READ | PROT_WRITE);
    }
    return below(2) ? rooms[slot] : rooms[slot] + ROOM - bytes;
}

static long size_named(const struct dense_problem *p, char name) {
    return name == 'm' ? p->m : name == 'n' ? p->n : name == 'k' ? p->k : 1;
}

static int in_part(char part, long i, long j) {
    return part == 'f' || (part == 'u' ? i <= j : part == 's' ? j < i : j <= i);
}

/* `reversed` has a bit for each size that counts down. Elements coincide only if `sharing`. */
static void lay_out(struct dense_operand *v, const char *shape, long rows, long cols, int by_rows,
                    int reversed, int sharing) {
    long step = rarely(8) || (shape[1] == '1' && below(4) == 0) ? 2 : 1, gap = ONE_OF(long, 0, 0, 3);
    by_rows = shape[1] != '1' && by_rows != rarely(6);
    v->row = by_rows ? cols * step + gap : step;
    v->col = by_rows ? step : rows * step + gap;
    if (sharing && rarely(8)) *(below(2) ? &v->row : &v->col) = below(3);
    if ((reversed >> shape[0] % 4 & 1) != rarely(15)) v->row = -v->row;
    if ((reversed >> shape[1] % 4 & 1) != rarely(15)) v->col = -v->col;
}

static struct array allocate(int slot, char letter, struct dense_operand v, long rows, long cols,
                             char part) {
    long low = LONG_MAX, high = LONG_MIN;
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < cols; j++) {
            long at = i * v.row + j * v.col;
            if (in_part(part, i, j)) low = at < low ? at : low, high = at > high ? at : high;
        }
    if (low > high) return (struct array){.letter = letter};
    long count = high - low + 1;
    struct array array = {letter, fenced(slot, count * size_of(letter)), calloc(count, 1),
                          malloc(count * sizeof(double)), count, -low};
    for (long i = 0; i < count; i++) put(array, i, NAN);
    return array;
}

/* Small integers; or, where it divides, a dominant diagonal, with now and then a zero pivot. */
static void fill(struct array array, struct dense_operand v, long rows, long cols, char part,
                 int divides) {
    long singular = divides && rarely(6) ? below(rows) : -1, spread = ONE_OF(long, 3, 3, 1, 500);
    int sparse = below(4) == 0, spoiled = rarely(4), flooded = !divides && rarely(30);
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < cols; j++) {
            long at = array.first + i * v.row + j * v.col;
            double value = sparse && below(3) ? -0.0 : below(2 * spread + 1) - spread;
            if (!in_part(part, i, j)) continue;
            if (divides) value = i == j ? 2 + below(3) : value / (2.0 * rows * spread);
            if (singular >= 0 && (part == 'l' ? i == singular : j == singular && i <= j)) value = 0;
            if (flooded || (spoiled && below(rows * cols) < 2))
                value = flooded && below(rows) ? NAN : ONE_OF(double, NAN, INFINITY, -INFINITY);
            put(array, at, value);
            array.used[at] = 1;
        }
}

static struct dense_problem choose(const struct dense_unit *unit) {
    long sizes[3];
    int vectors = !strpbrk(unit->operands, "mk") && !strstr(unit->operands, "nn");
    for (int i = 0; i < 3; i++) sizes[i] = ONE_OF(long, 2, 2, 3, 5, 8, 9, 11, 14, 17, 23, 37);
    if (rarely(4)) sizes[below(3)] = 1;
    if (rarely(8)) sizes[below(3)] = -below(2);
    if (below(10) == 0) sizes[below(3)] = 70 + below(70);
    if (vectors && below(3) == 0) sizes[1] = 100 + below(6000);
    struct dense_problem p = {.m = sizes[0], .n = sizes[1], .k = sizes[2], .result = 5};
    p.alpha = rarely(6) ? ONE_OF(double, 0, 0, NAN, INFINITY) : ONE_OF(double, 1, 1, -1, 2, 0.5);
    p.gamma = rarely(6) ? 0 : ONE_OF(double, 1, -2);
    p.beta = rarely(5) ? ONE_OF(double, 0, 0, 0, NAN) : ONE_OF(double, 1, 1, -2, 0.5);
    p.flags = (int)below(1 << unit->flag_count);
    return p;
}

static int agree(char letter, double got, double wanted, double scale) {
    if (!isfinite(wanted)) return !isfinite(got);
    return fabs(got - wanted) <= (letter == 's' ? 2e-5 : 1e-12) * scale;
}

static void fail(const struct dense_unit *unit, const struct dense_problem *p, const char *what,
                 long index, double got, double wanted) {
    printf("%c%s %ldx%ldx%ld alpha %g beta %g flags %d strides", unit->letter, unit->name, p->m,
           p->n, p->k, p->alpha, p->beta, p->flags);
    for (int i = 0; i < 5; i++) printf(" %ld,%ld", p->operands[i].row, p->operands[i].col);
    printf(": %s %ld is %g, not %g\n", what, index, got, wanted);
    exit(1);
}

static void check(const struct dense_unit *unit) {
    struct dense_problem p = choose(unit);
    struct array arrays[5] = {{0}};
    int count = (int)strlen(unit->operands) / 4, by_rows = (int)below(2);
    int overwrite = p.flags & unit->overwrite_flag, reversed = below(2) ? (int)below(16) : 0;
    int joined = !strcmp(unit->name, "lu") && below(2), empty = p.n <= 0;
    empty |= strchr(unit->operands, 'm') && p.m <= 0;
    for (int o = 0; o < count; o++) /* a triangle with no elements leaves the nest empty */
        empty |= unit->operands[4 * o + 2] == '?' && p.flags & 1
            && size_named(&p, unit->operands[4 * o]) == 1;
    struct dense_problem wanted = p;
    for (int o = 0; o < count; o++) {
        const char *spec = unit->operands + 4 * o;
        long rows = empty ? 0 : size_named(&p, spec[0]), cols = size_named(&p, spec[1]);
        char part = joined ? 'f' : spec[2] != '?' ? spec[2] : p.flags & 1 ? 's' : 'l';
        struct dense_operand *v = &p.operands[o];
        if (joined && o) {
            *v = p.operands[0], wanted.operands[o] = wanted.operands[0];
            continue;
        }
        lay_out(v, spec, rows, cols, spec[2] == 'f' ? by_rows : (int)below(2), reversed,
                spec[3] == 'r' || (spec[3] == 'a' && !overwrite && p.beta == 1));
        arrays[o] = allocate(o, unit->letter, *v, rows, cols, part);
        wanted.operands[o] = *v;
        if (!arrays[o].count) continue;
        fill(arrays[o], *v, rows, cols, part, spec[3] == 'd' || spec[3] == 'f');
        v->at = arrays[o].bytes + arrays[o].first * (long)size_of(unit->letter);
        wanted.operands[o].at = arrays[o].mirror + arrays[o].first;
        for (long i = 0; unit->letter != 's' && i < arrays[o].count; i++)
            if (!arrays[o].used[i])
                ASAN_POISON_MEMORY_REGION(arrays[o].bytes + i * size_of(unit->letter), 8);
    }
    naive(unit->name, overwrite, &wanted);
    unit->run(&p);
    int anywhere = strstr("iamax search", unit->name) && wanted.result == -2;
    if (anywhere ? p.result < 0 || p.result >= p.n : !agree(unit->letter, p.result, wanted.result, 1))
        fail(unit, &p, "result", 0, p.result, wanted.result);
    for (int o = 0; o < count; o++) {
        struct array v = arrays[o];
        double scale = 1;
        ASAN_UNPOISON_MEMORY_REGION(v.bytes, v.count * size_of(v.letter));
        for (long i = 0; i < v.count; i++)
            if (isfinite(v.mirror[i])) scale = fmax(scale, fabs(v.mirror[i]));
        for (long i = 0; i < v.count; i++)
            if (!agree(v.letter, get(v, i), v.mirror[i], scale))
                fail(unit, &p, v.used[i] ? "element" : "gap", i - v.first, get(v, i), v.mirror[i]);
        free(v.used), free(v.mirror);
    }
}

static void *check_all(void *seed) {
    for (const struct dense_unit *unit = dense_units; unit->name; unit++) {
        state = (unsigned long)seed + 16 * (unsigned long)(unit - dense_units);
        for (long i = 0; i < problems_for(unit->name); i++) check(unit);
    }
    return NULL;
}

int main(int argc, char **argv) {
    plain = getenv("DENSE_PLAIN") != NULL;
    check_in_threads(argc, argv, check_all);
    return 0;
}
