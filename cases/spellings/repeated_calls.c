// A temporary that holds a call is used several times, and its argument may change in between.
// goal: matrix_vector_r
#include <math.h>

#include "support.h"

typedef float real;

void hyperbolic(int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        double e = exp(s);
        y[i] = (e - 1 / e) / (e + 1 / e);
    }
}

void leaky(int n, const real *a, const real *x, real *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        real s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        real t = tanhf(s);
        if (t > 0) y[i] = t;
        else y[i] = t / 8;
    }
}

double changed_between(int n, const double *x, double *y, double *z) {
    double sum = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        double before = exp(y[i]);
        sum += x[i] * x[i];
        y[i] = before * before;
        double after = exp(y[i]);
        z[i] = after + 1 / after;
    }
    return sum;
}

int main(void) {
    hyperbolic(30, doubles(900), doubles(30), doubles(30));
    leaky(30, floats(900), floats(30), floats(30));
    show(changed_between(200, doubles(200), doubles(200), doubles(200)));
    return 0;
}
