// A routine applies a factor elsewhere than the loop does, which shows at the ends of the range.
// Each function gets ordinary data too, so that its call is reached.
#include "support.h"
#include <complex.h>
#include <math.h>
#include <string.h>

enum { N = 24 };

void product(int n, double alpha, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
}

void scaled_sums(int n, double alpha, const double *a, const double *b, double *c) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int k = 0; k < n; k++) s += a[i * n + k] * b[k];
        c[i] = alpha * s;
    }
}

void scaled_terms(int n, double alpha, const double *a, const double *b, double *c) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++) c[i] += alpha * a[k * n + i] * b[k];
}

void outer(int n, double alpha, const double *a, const double *b, double *c) {
    // expect: guarded rank1_update
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) c[i * n + j] += a[i] * b[j] / alpha;
}

void gram(int n, double alpha, const double *a, const double *b, double *c) {
    (void)b;
    // expect: guarded symmetric_rank_k
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += alpha * a[i * n + k] * a[j * n + k];
}

void triangle(int n, double alpha, const double *a, const double *b, double *c) {
    // expect: guarded triangular_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k <= i; k++) c[i * n + j] += a[i * n + k] * b[k * n + j] * alpha;
}

void batches(int n, double alpha, const double *a, const double *b, double *c) {
    // expect: guarded tensor_contraction
    for (int p = 0; p < n / 12; p++)
        for (int i = 0; i < 12; i++)
            for (int j = 0; j < 12; j++)
                for (int k = 0; k < 12; k++)
                    c[p * 144 + i * 12 + j] += alpha * a[p * 144 + i * 12 + k] * b[p * 144 + k * 12 + j];
}

void tables(int n, double alpha, double **a, double **b, double **c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i][j] += alpha * a[i][k] * b[k][j];
}

void mean(int n, double alpha, const double *a, const double *b, double *c) {
    double s = 0;
    (void)alpha, (void)b;
    // expect: guarded reduction
    for (int i = 0; i < n; i++) s += a[i] / n;
    *c = s;
}

void norm(int n, double alpha, const double *a, const double *b, double *c) {
    double s = 0;
    (void)b;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) s += (a[i] * alpha) * (a[i] * alpha);
    *c = s;
}

void rotated(int n, double alpha, const double *a, const double *b, double *c) {
    const double complex *x = (const double complex *)a, *y = (const double complex *)b;
    double complex s = 0, turn = alpha * I;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) s += turn * x[i] * y[i];
    *c = creal(s);
}

void beside(int n, double alpha, const double *a, const double *b, double *c) {
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) {
        double s = 0, t = 0;
        // expect: proved dot_product
        for (int k = 0; k < n; k++) s += a[i * n + k] * b[k], t += fabs(a[k]) + 1;
        c[n + i] = s;
        c[i] += alpha * t;
    }
}

void two_factors(int n, double alpha, const double *a, const double *b, double *c) {
    (void)b;
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) c[i] += a[i] * alpha * alpha;
}

void eliminate(int n, double a[N][N]) {
    // expect: guarded rank1_update
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++) a[i][j] -= a[i][0] * a[0][j] / a[0][0];
}

void add(int n, double by, const float *x, float *y) {
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) y[i] += by * x[i];
    // expect: guarded scale
    for (int i = 0; i < n; i++) y[i] *= by;
}

void tenth(int n, float *x) {
    // expect: refused narrowed-precision
    for (int i = 0; i < n; i++) x[i] *= 0.1;
}

void wide_factor(int n, double alpha, const float *a, const float *b, float *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
}

void scaled_rows(int n, double alpha, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += alpha * a[i * n + j] * x[j];
}

void negate(int n, double *x) {
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) x[i] = -x[i];
}

static float from[N][N], to[N][N];

void transpose(int n) {
    // expect: proved transpose
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) to[j][i] = from[i][j];
}

static double a[N][N], b[N][N], c[N][N];

static void fill(double *x, double value) {
    for (int i = opaque(0); i < N * N; i = opaque(i + 1)) x[i] = value * (1 + i % 3 / 4.0);
}

// The order of magnitude, which tells zero, infinity and NaN apart.
static void show_size(double x) { showi(isnan(x) ? 9999 : isinf(x) ? 9998 : x == 0 ? -9999 : ilogb(x * 1.01)); }

int main(void) {
    void (*const functions[])(int, double, const double *, const double *, double *) = {
        product, scaled_sums, scaled_terms, outer, gram, triangle, batches, mean, norm, rotated, beside,
        two_factors};
    const double sizes[] = {0, 1e-300, 1e-170, 1e-20, 0.7, 1e20, 1e170, 1e308};
    double *x[N], *y[N], *z[N];
    for (int i = 0; i < N; i++) x[i] = a[i], y[i] = b[i], z[i] = c[i];
    for (int at = 0; at < 8 * 8 * 8; at++) {
        fill(a[0], sizes[at % 8]), fill(b[0], sizes[at / 8 % 8]);
        for (int f = 0; f <= 12; f++) {
            memset(c, 0, sizeof c);
            if (f < 12) functions[f](N, sizes[at / 64], a[0], b[0], c[0]);
            else tables(N, sizes[at / 64], x, y, z);
            show_size(c[0][0]);
        }
    }
    // One extreme element is enough, wherever it lies.
    for (int at = 0; at < N * N; at += 23) {
        fill(a[0], 1), fill(b[0], 1e20), memset(c, 0, sizeof c);
        a[at / N][at % N] = -1e300;
        product(N, 1e-100, a[0], b[0], c[0]), triangle(N, 1e-100, a[0], b[0], c[0]);
        show_size(c[at / N][0]);
    }
    // Terms that overflow may cancel in a sum without the factor.
    fill(a[0], 1), fill(b[0], 1), memset(c, 0, sizeof c), scaled_rows(N, 3, a[0], b[0], c[0]), show(c[0][1]);
    for (int j = 0; j < N; j++) a[0][j] = 0, b[0][j] = 1;
    a[0][0] = 1e300, a[0][4] = -1e300, a[0][N - 1] = 1;
    scaled_rows(N, 1e10, a[0], b[0], c[0]), show_size(c[0][0]);
    c[0][0] = not_a_number(), negate(N, c[0]), showi(!signbit(c[0][0]));
    fill(a[0], 1), eliminate(N, a), show(a[3][4]);
    fill(a[0], 1), a[0][0] = a[0][1] = 1e-310, eliminate(N, a), show(a[1][1]);

    float *big = floats(N * N), *sum = floats(N * N);
    add(N, 0.5, big, sum), tenth(N, sum), wide_factor(N, 0.1, big, big, sum);
    big[0] = 1e30f, sum[0] = 0, add(N, 1e-48, big, sum), show_size(sum[0]);

    unsigned signaling = 0xff801020u, bits;
    memcpy(&from[1][2], &signaling, sizeof bits), transpose(N), memcpy(&bits, &to[2][1], sizeof bits);
    showi(bits);
}
