/* Compares the tuned wrappers of one variant with naive loops, on random sizes, strides and values.
 * Build with TYPE, VARIANT and, for integers, SIGNED_TYPE. Values are such that all sums are exact. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "declarations.h"
#include "seeded.h"

#define JOIN(variant, name) recognize_tuned_##variant##name
#define NAMED(variant, name) JOIN(variant, name)
#define TUNED(name) NAMED(VARIANT, name)
#define AT(v, i, j) (v).first[(i) * (v).row + (j) * (v).col]

typedef struct {
    TYPE *block, *first;
    long size, row, col;
} view;

static int trial;

#ifdef SIGNED_TYPE
static TYPE value(void) { return (TYPE)(below(9) - 4) * (trial % 2 ? 1 : (TYPE)0x9e3779b97f4a7c15u); }
static TYPE magnitude(TYPE x) { return (SIGNED_TYPE)x < 0 ? -x : x; }
static int above(TYPE x, TYPE y, int sign) { return sign ? (SIGNED_TYPE)x > (SIGNED_TYPE)y : x > y; }
#define SEARCH(sign, ...) TUNED(search)(__VA_ARGS__, sign)
#else
static TYPE value(void)
{
    const TYPE odd[] = {NAN, NAN, INFINITY, -INFINITY};
    return trial % 4 == 3 && below(trial % 8 == 3 ? 300 : 2) == 0 ? odd[below(4)] : (TYPE)(below(9) - 4);
}
static TYPE magnitude(TYPE x) { return x < 0 ? -x : x; }
static int above(TYPE x, TYPE y, int sign) { return (void)sign, x > y; }
#define SEARCH(sign, ...) TUNED(search)(__VA_ARGS__)
#endif

static void expect(TYPE found, TYPE wanted, const char *name)
{
    if (found == wanted || (found - found != 0 && wanted - wanted != 0)) return;
    fprintf(stderr, "trial %d: %s gave %g, not %g\n", trial, name, (double)found, (double)wanted);
    exit(1);
}

/* Rows or columns with gaps, in either direction. If `odd`, elements may coincide. */
static view make(long rows, long cols, int odd)
{
    long step = below(3) ? 1 : 2, gap = below(2) * below(40), by_rows = below(2);
    view v;
    rows = rows > 0 ? rows : 1, cols = cols > 0 ? cols : 1;
    v.row = odd ? below(4) : by_rows ? cols * step + gap : step;
    v.col = odd ? below(4) : by_rows ? step : rows * step + gap;
    v.size = (rows - 1) * v.row + (cols - 1) * v.col + 1;
    v.first = v.block = malloc((size_t)v.size * sizeof(TYPE));
    for (long i = 0; i < v.size; i++) v.block[i] = value();
    if (!below(4)) v.first += (rows - 1) * v.row, v.row = -v.row;
    if (!below(4)) v.first += (cols - 1) * v.col, v.col = -v.col;
    return v;
}

static void product(long m, long n, long k, int is_gemv)
{
    int coincide = !below(8), overwrite = !coincide && below(2);
    TYPE alpha = (TYPE)(below(4) - 1), beta = coincide ? 1 : (TYPE)below(3);
    view a = make(m, k, !below(6)), b = make(k, n, !below(6)), c = make(m, n, coincide), naive = c;
    naive.block = memcpy(malloc((size_t)c.size * sizeof(TYPE)), c.block, (size_t)c.size * sizeof(TYPE));
    naive.first = naive.block + (c.first - c.block);
    for (long i = 0; i < m; i++)
        for (long j = 0; j < n; j++) {
            TYPE sum = 0;
            for (long p = 0; p < k; p++) sum += AT(a, i, p) * AT(b, p, j);
            AT(naive, i, j) = alpha * sum + (overwrite ? 0 : beta * AT(naive, i, j));
        }
    if (is_gemv)
        TUNED(gemv)(m, k, alpha, a.first, a.row, a.col, b.first, b.row, overwrite, beta, c.first, c.row);
    else
        TUNED(gemm)(m, n, k, alpha, a.first, a.row, a.col, b.first, b.row, b.col,
            overwrite, beta, c.first, c.row, c.col);
    for (long i = 0; i < c.size; i++) expect(c.block[i], naive.block[i], is_gemv ? "gemv" : "gemm");
    free(a.block), free(b.block), free(c.block), free(naive.block);
}

static void search(long n, view x, int largest, int by_size, int last, int sign)
{
    long at = -1;
    for (long i = 0; i < n; i++) {
        TYPE key = AT(x, i, 0), best = AT(x, at < 0 ? i : at, 0);
        if (by_size) key = magnitude(key), best = magnitude(best);
        int wins = largest ? above(key, best, sign) : above(best, key, sign);
        if (wins || (key == best && (at < 0 || last))) at = i;
    }
    if (at < 0 && n > 0) at = n - 1;
    expect((TYPE)SEARCH(sign, n, x.first, x.row, largest, by_size, last), (TYPE)at, "search");
}

static void vectors(long n)
{
    view x = make(n, 1, !below(3)), y = make(n, 1, 1);
    TYPE dot = 0, sum = 0, asum = 0;
    for (long i = 0; i < n; i++) {
        dot += AT(x, i, 0) * AT(y, i, 0);
        sum += AT(x, i, 0);
        asum += magnitude(AT(x, i, 0));
    }
    expect(TUNED(dot)(n, x.first, x.row, y.first, y.row), dot, "dot");
    expect(TUNED(sum)(n, x.first, x.row), sum, "sum");
    expect(TUNED(asum)(n, x.first, x.row), asum, "asum");
    for (int way = 0; way < 8; way++) search(n, x, way & 1, way >> 1 & 1, way >> 2, (int)below(2));
    free(x.block), free(y.block);
}

static long size(long most) { return below(5) ? 1 + below(most) : below(4) - 1; }

int main(void)
{
    for (trial = 0; trial < 40; trial++) {
        product(size(trial % 5 ? 40 : 280), size(trial % 5 ? 40 : 150), size(trial % 5 == 1 ? 300 : 30), 0);
        product(size(70), 1, size(300), 1);
        vectors(size(trial % 2 ? 9 : 900));
    }
    return 0;
}
