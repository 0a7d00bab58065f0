// Nests that hold conditionals or that a macro holds. -DOTHER changes all of the first five.
#include "support.h"
#include <string.h>

#ifdef OTHER
#define AT(a, i, j) a[(j) * n + (i)]
#else
#define AT(a, i, j) a[(i) * n + (j)]
#endif

#ifndef OTHER
static double bias[12];
#endif

void optional_bias(int n, const double *restrict a, const double *restrict x, double *restrict y) {
    for (int i = 0; i < n; i++) {
        double s = 0;
#ifndef OTHER
        s = bias[i];
#endif
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
#if defined(OTHER) && OTHER > 0
        show(s);
#endif
        y[i] = s;
    }
}

void ends_in_a_conditional(int n, const double *a, const double *x, double *y) {
    if (n > 1)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
#ifndef OTHER
                y[i] += a[i * n + j] * x[j];
#else
                y[i] -= a[i * n + j] * x[j];
    y[0] = 7;
#endif
}

void two_definitions(int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += AT(a, i, j) * x[j];
}

void inactive_pragma(int n, const double *x, double *y) {
#ifdef OTHER
#pragma omp parallel for
#endif
    for (int i = 1; i < n; i++) y[i] = x[i - 1] / (1 + x[i] * x[i]);
}

void within_an_expression(int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
        y[i] = y[i] * y[i]
#if OTHER
            + 1
#endif
            ;
    }
}

static int uses;
#define MULTIPLY(c, a, b) do { uses++; memset(c, 0, sizeof(double) * n * n); \
    for (int i = 0; i < n; i++) for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) \
        c[i * n + j] += a[i * n + k] * b[k * n + j]; } while (0)
#define SMOOTH(y, x) { int i; double t; uses += 2; \
    for (i = 1; i < n - 1; i++) { t = x[i - 1] + x[i + 1]; y[i] = t * t; } }

void in_macros(int n, const double *a, const double *b, double *c, double *d) {
    if (n > 3) MULTIPLY(c, a, b);
    else c[0] = 0;
    SMOOTH(d, c)
}

void cleared_afterwards(int n, const double *a, const double *x, double *y, double s) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s;
        s = 0;
    }
    show(s);
}

int main(void) {
    int n = opaque(12);
    optional_bias(n, doubles(144), doubles(12), doubles(12));
    ends_in_a_conditional(n, doubles(144), doubles(12), doubles(12));
    two_definitions(n, doubles(144), doubles(12), doubles(12));
    inactive_pragma(n, doubles(12), doubles(12));
    within_an_expression(n, doubles(144), doubles(12), doubles(12));
    in_macros(n, doubles(144), doubles(144), doubles(144), doubles(12));
    for (int start = 0; start < 4; start++)
        cleared_afterwards(n * (start < 2), doubles(144), doubles(12), doubles(12), start % 2);
    showi(uses);
}
