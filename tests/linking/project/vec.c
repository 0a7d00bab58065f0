#include <math.h>
#include "vec.h"

#define HALF 0.5
typedef double total;
static const double unit = 1.0;
static long calls;
real gain = 2;

real dot(const real *a, const real *b, int n) {
    real sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

void axpy(real *y, real alpha, const real *x, int n) {
    while (n-- > 0) *y++ += alpha * *x++;
}

void axpy_with_gain(real *y, real alpha, const real *x, int n) { axpy(y, gain * alpha, x, n); }

void axpy_by_build(real *y, real alpha, const real *x, int n) {
#ifdef SUBTRACT
    axpy(y, -alpha, x, n);
#else
    axpy(y, alpha, x, n);
#endif
}

static int offset(const Matrix *m, int i, int j) { return i * m->cols + j; }
real get(const Matrix *m, int i, int j) { return m->at[offset(m, i, j)]; }
void set(Matrix *m, int i, int j, real value) { m->at[offset(m, i, j)] = value; }

double halved_dot(const double *a, const double *b, int n) {
    total sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return HALF * sum * unit;
}

double squash(double v) { return 1 / (1 + exp(-v)); }

double counted_dot(const double *a, const double *b, int n) { return halved_dot(a, b, n) + calls++; }

__attribute__((weak)) double weak_dot(const double *a, const double *b, int n) { return halved_dot(a, b, n); }
