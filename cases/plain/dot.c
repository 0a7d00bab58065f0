// goal: dot_product_r
// not: matrix_vector_r
#include "support.h"

double inner(int n, const double *x, const double *y, double start) {
    double s = start;
    // expect: proved dot_product
    for (int i = 0; i < n; i++) s += x[i] * y[i];
    return s;
}

int main(void) { show(inner(1001, doubles(1001), doubles(1001), 2.5)); }
