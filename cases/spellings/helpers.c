// Products spread over functions, with assertions, and mixed precision.
#include "support.h"
#include <assert.h>
#include <complex.h>

typedef struct { int rows, cols; float *v; } matrix;

static float *cell(const matrix *m, int r, int c) {
    assert(r >= 0 && r < m->rows && c < m->cols);
    return &m->v[r * m->cols + c];
}

void checked(const matrix *a, const matrix *b, matrix *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < b->cols; j++) {
            double s = 0;
            for (int k = 0; k < a->cols; k++) s += *cell(a, i, k) * *cell(b, k, j);
            *cell(c, i, j) = s;
        }
}

static double dot(int n, const double *x, int step, const double *y) {
    double s = 0;
    if (n <= 0) return 0;
    // expect: proved dot_product
    while (n--) s += *x * *y++, x += step;
    return s;
}

void from_dots(int n, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) c[i * n + j] = 0.5 * dot(n, b + j, n, a + i * n) + c[i * n + j];
}

double rounded_products(int n, const float *x, const float *y) {
    double s = 0;
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) s += x[i] * y[i];
    return s;
}

float complex hermitian(int n, const float complex *x, const float complex *y, float scale) {
    float complex s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) s += scale * x[i] * conjf(y[i]);
    return s;
}

void rotate(int n, double complex alpha, const double complex *a, const double complex *x, double complex *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double complex s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = alpha * s + 2 * y[i];
    }
}

int main(void) {
    matrix a = {9, 10, floats(90)}, b = {10, 11, floats(110)}, c = {9, 11, floats(99)};
    checked(&a, &b, &c);
    from_dots(10, doubles(100), doubles(100), doubles(100)), show(dot(20, doubles(40), 2, doubles(20)));
    show(rounded_products(99, floats(99), floats(99)));
    showf(cimagf(hermitian(50, (void *)floats(100), (void *)floats(100), 3)));
    rotate(10, 1 + 2 * I, (void *)doubles(200), (void *)doubles(20), (void *)doubles(20));
}
