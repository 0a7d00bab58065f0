// Bounds written as breaks, tests and fmin; rows behind a cast; labels; epilogues with branches.
// flags: -Wall -Wextra -Wno-unused-label -Werror
#include "support.h"
#include <math.h>
#include <string.h>

#define PRODUCT(name) static void name(int m, int n, int p, const double *a, const double *b, double *c)
#define EACH(v, count) for (int v = 0; v < (count); v++)
#define TERM(i, j, k) c[(i) * n + j] += a[(i) * p + k] * b[(k) * n + j]

PRODUCT(endless) {
    int i = 0;
    // expect: guarded matrix_matrix_product
    for (;;) {
        if (i >= m) break;
        int j = 0;
        while (1) {
            EACH(k, p) TERM(i, j, k);
            if (++j == n) break;
        }
        i++;
    }
}

PRODUCT(tiles_with_tests) {
    // expect: guarded matrix_matrix_product
    for (int i0 = 0; i0 < m; i0 += 4)
        for (int k0 = 0; k0 < p; k0 += 4)
            EACH(i, 4) EACH(k, 4) {
                if (i0 + i >= m || k0 + k >= p) continue;
                EACH(j, n) TERM(i0 + i, j, k0 + k);
            }
}

PRODUCT(tiles_with_fmin) {
    // expect: guarded matrix_matrix_product
    for (int i0 = 0; i0 < m; i0 += 4)
        for (int k0 = 0; k0 < p; k0 += 4) {
            int last = fmin(k0 + 4, p);
            EACH(j, n) for (int i = i0; i < fmin(i0 + 4, m); i++)
                for (int k = k0; k < last; k++) TERM(i, j, k);
        }
}

PRODUCT(flattened_total) {
    unsigned width = n, depth = p, total = m * n - (p == 1);
    // expect: guarded matrix_matrix_product
    for (unsigned at = 0; at < total; at++) {
        unsigned i = at / width, j = at - i * width;
        for (unsigned k = 0; k < depth; k++) c[at] += a[i * depth + k] * b[k * width + j];
    }
}

PRODUCT(cast_rows) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        double *row = c + i * n;
        memcpy(row, b, n * sizeof *row);
        EACH(k, p) EACH(j, n) row[j] += ((const double(*)[p])a)[i][k] * b[k * n + j];
    L10:;
    }
}

static double squash(double v) {
    if (v < -1) return 0;
    return 1 / (1 + exp(-v));
}

PRODUCT(branching_epilogue) {
    // expect: guarded matrix_matrix_product
    EACH(i, m) EACH(j, n) {
        double s = b[j];
        EACH(k, p) s += a[i * p + k] * b[k * n + j];
        if (s > 1) c[i * n + j] = 1;
        else c[i * n + j] = squash(s);
    }
}

PRODUCT(switch_remainder) {
    // expect: guarded matrix_vector_product
    EACH(i, m) {
        const double *row = a + i * p;
        double s = 0;
        int k = 0;
        for (; k + 3 <= p; k += 3) s += row[k] * b[k] + row[k + 1] * b[k + 1] + row[k + 2] * b[k + 2];
        switch (p - k) {
        case 2: s += row[k + 1] * b[k + 1]; // fall through
        case 1: s += row[k] * b[k];
        }
        c[i * n] = s;
    }
    // expect: guarded dot_product
    EACH(k, p) *c += pow(b[k], 2);
}

int main(void) {
    void (*all[])(int, int, int, const double *, const double *, double *) = {endless, tiles_with_tests,
        tiles_with_fmin, flattened_total, cast_rows, branching_epilogue, switch_remainder};
    for (int f = 0; f < 7; f++)
        for (int p = 1; p < 13; p += 5) all[f](9, 11, p, doubles(9 * p), doubles(p * 11), doubles(99));
}
