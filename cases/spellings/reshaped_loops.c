// Flattened loops, register blocks with edges, and unrolling in several styles.
#include "support.h"
#include <stddef.h>

void flattened(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int at = 0; at < m * n; at++) {
        int i = at / n, j = at % n;
        double s = 0;
        for (int k = 0; k < p; k++) s += a[i * p + k] * b[k * n + j];
        c[at] = s;
    }
}

void flattened_sizes(int m, int n, int p, const double *a, const double *b, double *c) {
    size_t height = m, width = n, depth = p;
    // expect: guarded matrix_matrix_product
    for (size_t at = 0; at < height * width; at++)
        for (size_t k = 0; k < depth; k++) c[at] += a[at / width * depth + k] * b[k * width + at % width];
}

void two_by_two(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i + 1 < m; i += 2)
        for (int j = 0; j + 1 < n; j += 2) {
            double c00 = 0, c01 = 0, c10 = 0, c11 = 0;
            for (int k = 0; k < p; k++) {
                double a0 = a[i * p + k], a1 = a[(i + 1) * p + k], b0 = b[k * n + j], b1 = b[k * n + j + 1];
                c00 += a0 * b0, c01 += a0 * b1, c10 += a1 * b0, c11 += a1 * b1;
            }
            c[i * n + j] = c00, c[i * n + j + 1] = c01;
            c[(i + 1) * n + j] = c10, c[(i + 1) * n + j + 1] = c11;
        }
}

void edge_tiles(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i += 4)
        for (int j = 0; j < n; j += 4) {
            int height = m - i < 4 ? m - i : 4, width = n - j;
            double block[4][4] = {{0}};
            if (width > 4) width = 4;
            for (int k = 0; k < p; k++)
                for (int r = 0; r < height; r++)
                    for (int s = 0; s < width; s++) block[r][s] += a[(i + r) * p + k] * b[k * n + j + s];
            for (int r = 0; r < height; r++)
                for (int s = 0; s < width; s++) c[(i + r) * n + j + s] += block[r][s];
        }
}

static size_t smaller(size_t x, size_t y) { return x < y ? x : y; }

void run_time_tiles(int m, int n, int p, const double *a, const double *b, double *c) {
    size_t height = m, width = n, depth = p, tile = opaque(5);
    // expect: guarded matrix_matrix_product
    for (size_t j0 = 0; j0 < width; j0 += tile)
        for (size_t k0 = 0; k0 < depth; k0 += tile)
            for (size_t i = 0; i < height; i++)
                for (size_t j = j0; j < smaller(j0 + tile, width); j++) {
                    double s = c[i * width + j];
                    for (size_t k = k0; k < smaller(k0 + tile, depth); k++) s += a[i * depth + k] * b[k * width + j];
                    c[i * width + j] = s;
                }
}

void jammed(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        int k;
        for (k = 0; k < p - p % 2; k += 2)
            for (int j = 0; j < n; j++) c[i * n + j] += a[i * p + k] * b[k * n + j] + a[i * p + k + 1] * b[(k + 1) * n + j];
        for (; k < p; k++)
            for (int j = 0; j < n; j++) c[i * n + j] += a[i * p + k] * b[k * n + j];
    }
}

void four_sums(int m, int n, int p, const double *a, const double *b, double *c) {
    double s0, s1, s2, s3;
    int i, count = m * p;
    s0 = s1 = s2 = s3 = 0;
    // expect: proved dot_product
    for (i = 0; i <= count - 4; i += 4) {
        s0 += a[i] * b[i], s1 += a[i + 1] * b[i + 1];
        s2 += a[i + 2] * b[i + 2], s3 += a[i + 3] * b[i + 3];
    }
    c[n - 1] = (s0 + s1) + (s2 + s3) + i;
}

void lanes(int m, int n, int p, const double *a, const double *b, double *c) {
    double t[2] = {0};
    // expect: proved dot_product
    for (int i = 0; i < m * p - 1; i += 2) t[0] += a[i] * b[i], t[1] += a[i + 1] * b[i + 1];
    c[n] = t[1] + t[0];
}

void rewound(int m, int n, int p, const double *a, const double *b, double *c) {
    const double *first = b;
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        const double *column = b;
        for (int j = 0; j < n; j++, column = first + j)
            for (int k = 0; k < p; k++, column += n) c[i * n + j] += a[i * p + k] * *column;
    }
}

void counted_blocks(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_vector_product
    do {
        const double *x = b;
        double s = 0;
        unsigned left = (unsigned)p >> 2;
        while (left > 0) {
            s += *a++ * *x++, s += *a++ * *x++, s += *a++ * *x++, s += *a++ * *x++;
            left--;
        }
        for (left = (unsigned)p & 3; left > 0; left--) s += *a++ * *x++;
        *c = s, c += n;
    } while (--m);
}

void to_the_end(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_vector_product
    for (const double *row = a, *end = a + m * p; row < end; row += p, c += n) {
        *c = 0;
        for (const double *x = b, *y = row; x != b + p;) *c += *x++ * *y++;
    }
}

int main(void) {
    void (*all[])(int, int, int, const double *, const double *, double *) = {flattened, flattened_sizes,
        two_by_two, edge_tiles, run_time_tiles, jammed, four_sums, lanes, rewound, counted_blocks, to_the_end};
    for (int f = 0; f < 11; f++)
        for (int p = 1; p < 13; p += 5) all[f](9, 11, p, doubles(9 * p), doubles(p * 11), doubles(99));
}
