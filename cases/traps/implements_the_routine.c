// This file is the program's cblas_ddot: a call to the library here would call itself.
#include "support.h"

double cblas_ddot(int n, const double *x, int incx, const double *y, int incy) {
    double s = 0;
    // expect: refused defines-routine
    for (int i = 0; i < n; i++) s += x[i * incx] * y[i * incy];
    return s;
}

int main(void) { show(cblas_ddot(900, doubles(900), 1, doubles(900), 1)); }
