/* Under -DOTHER -DLEVEL=3 -DLATE '-DHOOK(x)=-x' each helper means something else. */
#include "support.h"

#ifndef LEVEL
#define LEVEL 1
#endif

static void with_a_statement(double *y, double alpha, const double *x, int n) {
    for (int i = 0; i < n; i++) {
#if defined(OTHER) && !defined(NEVER)
        if (i == 3) continue;
#endif
        y[i] += alpha * x[i];
    }
}

static void with_a_level(double *y, double alpha, const double *x, int n) {
#if LEVEL > 2
    y[0] = alpha;
#elif LEVEL
    for (int i = 0; i < n; i++) y[i] += alpha * x[i];
#else
    y[1] = alpha;
#endif
}

static void with_a_rival(double *y, double alpha, const double *x, int n);

#ifdef OTHER
#define ADD(to, term) ((to) -= (term))
#else
#define ADD(to, term) ((to) += (term))
#endif

static void with_a_macro(double *y, double alpha, const double *x, int n) {
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int i = 0; i < n; i++) ADD(y[i], alpha * x[i]);
}

#ifndef OTHER
static double only_here = 2;
static void with_its_own_global(double *y, double alpha, const double *x, int n) {
    for (int i = 0; i < n; i++) y[i] += only_here * alpha * x[i];
}
#else
static void with_its_own_global(double *y, double alpha, const double *x, int n) { y[0] = x[n - 1] * alpha; }
#endif

static void with_a_later_macro(double *y, double alpha, const double *x, int n) {
#ifdef LATE
    alpha = -alpha;
#endif
    for (int i = 0; i < n; i++) y[i] += alpha * x[i];
}
#undef LATE

static void with_a_hook(double *y, double alpha, const double *x, int n) {
#ifdef HOOK
    alpha = HOOK(alpha);
#endif
    for (int i = 0; i < n; i++) y[i] += alpha * x[i];
}

void not_a_hook(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) with_a_hook(c + i * n, a[i * p + k], b + k * n, n);
}

void statement(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) with_a_statement(c + i * n, a[i * p + k], b + k * n, n);
}

void level(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) with_a_level(c + i * n, a[i * p + k], b + k * n, n);
}

void rival(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) with_a_rival(c + i * n, a[i * p + k], b + k * n, n);
}

void macro(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) with_a_macro(c + i * n, a[i * p + k], b + k * n, n);
}

#ifdef OTHER
#include "helpers_other.h"
#else
#include "helpers_usual.h"
#endif

void header(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) in_a_header(c + i * n, a[i * p + k], b + k * n, n);
}

void not_its_own_global(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) with_its_own_global(c + i * n, a[i * p + k], b + k * n, n);
}

void not_a_later_macro(int m, int n, int p, const double *a, const double *b, double *c) {
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) with_a_later_macro(c + i * n, a[i * p + k], b + k * n, n);
}

#ifdef OTHER
static void with_a_rival(double *y, double alpha, const double *x, int n) { y[n - 1] = alpha * x[0]; }
#else
static void with_a_rival(double *y, double alpha, const double *x, int n) {
    for (int i = 0; i < n; i++) y[i] += alpha * x[i];
}
#endif

int main(void) {
    int m = opaque(13), n = opaque(11), p = opaque(17);
    const double *a = doubles(m * p), *b = doubles(p * n);
    statement(m, n, p, a, b, doubles(m * n));
    level(m, n, p, a, b, doubles(m * n));
    rival(m, n, p, a, b, doubles(m * n));
    macro(m, n, p, a, b, doubles(m * n));
    header(m, n, p, a, b, doubles(m * n));
    not_its_own_global(m, n, p, a, b, doubles(m * n));
    not_a_later_macro(m, n, p, a, b, doubles(m * n));
    not_a_hook(m, n, p, a, b, doubles(m * n));
}
