/* Compares wrappers with the naive loop on random problems: harness COUNT [THREADS [WRAPPER]].
 * The data are small integers, so every order of summation gives exactly the same result. */
#include "harness.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "checker.h"
#include "seeded.h"

typedef double _Complex number;

struct array {
    char letter, *bytes, *owned;
    long count, first;
};

static size_t size_of(char letter) {
    return letter == 's' ? 4 : letter == 'l' ? sizeof(long double) : letter == 'z' ? 16 : 8;
}

static number get(struct array v, long i) {
    switch (v.letter) {
    case 's': return ((float *)v.bytes)[i];
    case 'd': return ((double *)v.bytes)[i];
    case 'l': return (double)((long double *)v.bytes)[i];
    case 'c': return ((float _Complex *)v.bytes)[i];
    default: return ((number *)v.bytes)[i];
    }
}

static void put(struct array v, long i, number value) {
    switch (v.letter) {
    case 's': ((float *)v.bytes)[i] = (float)creal(value); break;
    case 'd': ((double *)v.bytes)[i] = creal(value); break;
    case 'l': ((long double *)v.bytes)[i] = creal(value); break;
    case 'c': ((float _Complex *)v.bytes)[i] = (float _Complex)value; break;
    default: ((number *)v.bytes)[i] = value;
    }
}

/* Picks strides; elements may coincide only if `sharing`. */
static void lay_out(struct operand *v, long rows, long cols, int sharing) {
    long step = ONE_OF(long, 1, 1, 1, 1, 2), gap = ONE_OF(long, 0, 0, 3);
    int by_rows = (int)below(2);
    v->row = by_rows ? cols * step + gap : step;
    v->col = by_rows ? step : rows * step + gap;
    if (sharing && below(6) == 0) *(below(2) ? &v->row : &v->col) = below(3);
    if (below(6) == 0) v->row = -v->row;
    if (below(6) == 0) v->col = -v->col;
}

/* Memory that ends at an unreadable page, which stops a library that no sanitizer watches. */
static char *fenced(int slot, size_t bytes) {
    enum { ROOM = 1 << 20, FENCE = 1 << 20 };
    static _Thread_local char *rooms[3];
    if (!rooms[slot]) {
        rooms[slot] = mmap(NULL, ROOM + FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(rooms[slot], ROOM, PROT_READ | PROT_WRITE);
    }
    return rooms[slot] + ROOM - bytes;
}

/* Exactly the span of the operand: from malloc, for the address sanitizer, or else fenced. */
static struct array allocate(int slot, char letter, struct operand *v, long rows, long cols) {
    struct array array = {letter, NULL, NULL, 0, 0};
    v->at = NULL;
    if (rows <= 0 || cols <= 0) return array;
    long down = (rows - 1) * v->row, across = (cols - 1) * v->col;
    array.count = labs(down) + labs(across) + 1;
    array.first = (down < 0 ? -down : 0) + (across < 0 ? -across : 0);
    size_t bytes = array.count * size_of(letter);
    array.bytes = below(2) ? fenced(slot, bytes) : (array.owned = malloc(bytes));
    for (long i = 0; i < array.count; i++) put(array, i, CMPLX(below(7) - 3, below(7) - 3));
    if (below(5) == 0) put(array, below(array.count), ONE_OF(double, NAN, INFINITY));
    v->at = array.bytes + array.first * size_of(letter);
    return array;
}

static number element(struct array array, struct operand v, long i, long j) {
    number value = get(array, array.first + i * v.row + j * v.col);
    return v.conjugate ? conj(value) : value;
}

static struct problem choose(const struct wrapper *wrapper) {
    int is_complex = wrapper->input == 'c' || wrapper->input == 'z';
    long sizes[3];
    for (int i = 0; i < 3; i++) sizes[i] = ONE_OF(long, 1, 1, 2, 3, 5, 8, 9, 11, 14, 17, 23);
    if (below(8) == 0) sizes[below(3)] = -below(2);
    if (below(8) == 0) sizes[below(3)] = 300;
    struct problem p = {.m = wrapper->rank > 1 ? sizes[0] : 1,
                        .n = wrapper->rank > 2 ? sizes[1] : 1, .k = sizes[2]};
    p.alpha = ONE_OF(double, 1, 1, 1, -1, 2, 2, 0.5, 0);
    if (below(30) == 0) p.alpha = ONE_OF(double, NAN, INFINITY);
    p.alpha_imaginary = is_complex ? (double)below(2) : 0;
    p.beta = is_complex || wrapper->rank == 1 ? 1 : ONE_OF(double, 1, 1, 1, 0, -2, 0.5);
    if (p.beta == 0.5 && p.alpha == 2) p.beta = NAN;
    p.overwrite = wrapper->rank > 1 && below(3) == 0;
    p.a.conjugate = is_complex && below(3) == 0;
    p.b.conjugate = is_complex && below(3) == 0;
    lay_out(&p.a, p.m, p.k, 1);
    lay_out(&p.b, p.k, p.n, 1);
    lay_out(&p.c, p.m, p.n, p.beta == 1 && !p.overwrite);
    return p;
}

static int is_finite(number value) { return isfinite(creal(value)) && isfinite(cimag(value)); }

static void check(const struct wrapper *wrapper) {
    struct problem p = choose(wrapper);
    int empty = p.m <= 0 || p.n <= 0;
    struct array a = allocate(0, wrapper->input, &p.a, empty ? 0 : p.m, p.k);
    struct array b = allocate(1, wrapper->input, &p.b, p.k, empty ? 0 : p.n);
    struct array c = allocate(2, wrapper->output, &p.c, p.m, p.n);
    number *expected = malloc((c.count + 1) * sizeof *expected);
    for (long i = 0; i < c.count; i++) expected[i] = get(c, i);
    for (long i = 0; i < p.m; i++)
        for (long j = 0; j < p.n; j++) {
            number sum = 0, *to = &expected[c.first + i * p.c.row + j * p.c.col];
            for (long k = 0; k < p.k; k++) sum += element(a, p.a, i, k) * element(b, p.b, k, j);
            *to = CMPLX(p.alpha, p.alpha_imaginary) * sum + (p.overwrite ? 0 : p.beta * *to);
        }
    wrapper->run(&p);
    for (long i = 0; i < c.count; i++)
        if (get(c, i) != expected[i] && (is_finite(get(c, i)) || is_finite(expected[i]))) {
            printf("%s %ldx%ldx%ld alpha %g beta %g overwrite %d strides %ld,%ld %ld,%ld %ld,%ld: "
                   "element %ld is %g, not %g\n", wrapper->name, p.m, p.n, p.k, p.alpha, p.beta,
                   p.overwrite, p.a.row, p.a.col, p.b.row, p.b.col, p.c.row, p.c.col, i,
                   creal(get(c, i)), creal(expected[i]));
            exit(1);
        }
    free(a.owned), free(b.owned), free(c.owned), free(expected);
}

static void *check_all(void *seed) {
    state = (unsigned long)seed;
    for (const struct wrapper *wrapper = wrappers; wrapper->name; wrapper++)
        for (long i = 0; i < problems_for(wrapper->name); i++) check(wrapper);
    return NULL;
}

int main(int argc, char **argv) {
    check_in_threads(argc, argv, check_all);
    return 0;
}
