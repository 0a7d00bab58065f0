/* A function's name says whether its nest becomes a product. This file lacks <math.h>. */
#include "support.h"
#include "vec.h"

#define HALF 3
#define sum something_else
enum { M = 13, N = 11, P = 17 };
extern real (*const activations[])(real);
static long calls;
static int offset(int i) { return i + (int)calls; }

void gemm_of_dots(int m, int n, int p, const real *a, const real *b, real *c) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) c[i * n + j] = dot(a + i * p, b + j * p, p);
}

void gemm_with_a_global(int m, int n, int p, const real *a, const real *b, real *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) axpy_with_gain(c + i * n, a[i * p + k], b + k * n, n);
}

void gemm_through_two_files(int m, int n, int p, const real *a, const real *b, real *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) axpy_by_way_of_another(c + i * n, a[i * p + k], b + k * n, n);
}

void gemm_in_this_build(int m, int n, int p, const real *a, const real *b, real *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) axpy_by_build(c + i * n, a[i * p + k], b + k * n, n);
}

void gemm_of_accessors(const Matrix *a, const Matrix *b, Matrix *c) {
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < b->cols; j++) {
            real s = 0;
            for (int k = 0; k < a->cols; k++) s += get(a, i, k) * get(b, k, j);
            set(c, i, j, s);
        }
}

void gemv_then_a_pure_call(int m, int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < m; i++) y[i] = squash(halved_dot(a + i * n, x, n));
}

void gemv_then_a_pointer(int m, int n, int kind, const real *a, const real *x, real *y) {
    for (int i = 0; i < m; i++) y[i] = activations[kind](dot(a + i * n, x, n));
}

void not_with_a_private_counter(int m, int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < m; i++) y[i] = counted_dot(a + i * n, x, n);
}

void not_with_a_weak_one(int m, int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < m; i++) y[i] = weak_dot(a + i * n, x, n);
}

void not_with_a_private_macro(int m, int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < m; i++) y[i] = privately_configured_dot(a + i * n, x, n);
}

#ifdef SINGLE
#define REALS floats
#else
#define REALS doubles
#endif

int main(void) {
    int m = opaque(M), n = opaque(N), p = offset(P);
    real *a = REALS(M * P), *b = REALS(P * N);
    double *w = doubles(M * N), *x = doubles(N);
    Matrix left = {m, p, a}, right = {p, n, b}, result = {m, n, REALS(M * N)};
    gemm_of_dots(m, n, p, a, b, REALS(M * N));
    gemm_with_a_global(m, n, p, a, b, REALS(M * N));
    gemm_through_two_files(m, n, p, a, b, REALS(M * N));
    gemm_in_this_build(m, n, p, a, b, REALS(M * N));
    gemm_of_accessors(&left, &right, &result);
    gemv_then_a_pure_call(m, n, w, x, doubles(M));
    gemv_then_a_pointer(m, p, 0, a, b, REALS(M));
    gemv_then_a_pointer(m, p, 1, a, b, REALS(M));
    not_with_a_private_counter(m, n, w, x, doubles(M));
    not_with_a_weak_one(m, n, w, x, doubles(M));
    not_with_a_private_macro(m, n, w, x, doubles(M));
    showi(calls);
}
