/* A device's math functions may be a bit off, which only a continuous use may see. */
#include "support.h"
#include <fenv.h>
#include <math.h>

static double side(double v) { return cbrt(v); }
static double whole(double v) { return floor(v); }

void steps(int n, const double *restrict x, int *restrict k, double *restrict y) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) k[i] = (int)log10(x[i]) + 1;
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) y[i] = whole(side(x[i]));
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) {
        double t = log10(x[i]) - 3;
        y[i] += t >= 0 ? t + 1 : t;
    }
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++)
        if (pow(x[i], 1.0 / 3) < 10) k[i] = 1;
}

void truncated_later(int n, const double *restrict x, double *restrict y) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) y[i] = cbrt(x[i]);
    showi((long)y[n - 1]);
}

void for_the_caller(int n, const double *restrict x, double *restrict y) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) y[i] = cbrt(x[i]);
}

static long rounded_down(const double *values, int at) { return values[at] * 2; }

static double sides[20];

void for_a_global(int n, const double *restrict x) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) sides[i] = cbrt(x[i]);
}

int is_short(int at) { return sides[at] < 15; }

double for_the_result(int n, const double *x) {
    double most = 0;
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) most = fmax(most, cbrt(x[i]));
    return most;
}

int has_converged(int n, const double *restrict x, double *restrict y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = cos(x[i]);
    return fabs(y[0] - y[1]) < 1e-3 || y[2] > y[3] || y[4] < 0;
}

static double clamped(double v) {
    if (v < 0.25) return 0.25;
    return v > 2 ? 2 : v;
}

void continuous(int n, const double *restrict x, int *restrict k, double *restrict y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        double v = exp(x[i]) - 1;
        y[i] = (v > 0 ? v : 0.1 * v) + clamped(v) + fmax(v, 0.5);
        if (y[i] > 3) y[i] = 3;
        k[i] = (int)sqrt(100 * fabs(x[i])) + (sin(x[i]) < 0);
    }
}

void in_place(int n, double *a) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i * n + j] = a[i * n + j] > 0.5 ? 7 : exp(a[i * n + j]);
}

void quantize(int n, const double *restrict x, double *restrict y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = nearbyint(10 * x[i]);
}

int main(void) {
    double x[20];
    for (int i = 0; i < opaque(20); i++) x[i] = (i + 1) * (i + 1) * (i + 1);
    steps(20, x, ints(20), doubles(20)), truncated_later(15, x, doubles(20));
    double y[20];
    for_the_caller(20, x, y), showi(rounded_down(y, 14));
    for_a_global(20, x), showi(is_short(14)), showi(for_the_result(15, x) == 15);
    showi(has_converged(20, doubles(20), doubles(20)));
    continuous(50, doubles(50), ints(50), doubles(50));
    in_place(9, doubles(81)), quantize(50, doubles(50), doubles(50));
    double *from = doubles(50), *to = doubles(50);
    fesetround(FE_DOWNWARD), quantize(50, from, to), fesetround(FE_TONEAREST);
}
