// This file is the program's cblas_ddot: a call to the library here would call itself.
#include "support.h"

double cblas_ddot(int n, const double *x, int incx, const double *y, int incy) {
    double s = 0;
    // expect: refused defines-routine
    for (int i = 0; i < n; i++) s += x[i * incx] * y[i * incy];
    return s;
}

// OpenBLAS has a function of this name, and would call this one instead.
void dgemm_nn(int n, const double *a, const double *b, double *c) {
    // expect: refused defines-routine
    for (int i = 0; i < n; i++)
        // expect: guarded matrix_vector_product
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
    show(cblas_ddot(900, doubles(900), 1, doubles(900), 1));
    dgemm_nn(20, doubles(400), doubles(400), doubles(400));
}
