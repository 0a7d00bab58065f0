// Pragmas that reach further than the loop that follows them.
// flags: -fopenmp
#include "support.h"

static double gain = 2;

static double scaled(double value) { return gain * value; }

void collapsed(int n, const double *x, double *y) {
    _Pragma("omp parallel for collapse(2)")
    // expect: refused pragma
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i * n + j] += 2 * x[j];
}

void commented(int n, const double *x, double *y) {
    // expect: guarded axpy
#pragma omp parallel for /* the elements
                            are independent */ schedule(static)
    for (int i = 0; i < n; i++) y[i] += 2 * x[i];
}

void nothing_by_default(int n, const double *x, double *y) {
#pragma omp parallel default(none) shared(n, x, y) num_threads(1)
    {
        // expect: refused pragma
        for (int i = 0; i < n; i++) y[i] += scaled(x[i]);
    }
}

void own_gain(int n, const double *x, double *y) {
#pragma omp parallel private(gain) num_threads(1)
    {
        gain = 7;
        // expect: refused pragma
        for (int i = 0; i < n; i++) y[i] += scaled(x[i]);
    }
}

int main(void) {
    collapsed(20, doubles(20), doubles(400)), commented(20, doubles(20), doubles(20));
    nothing_by_default(20, doubles(20), doubles(20)), own_gain(20, doubles(20), doubles(20));
}
