// Row strides below the row length, zero and negative are valid C and invalid or different in BLAS.
#include "support.h"

void apply(int m, int n, const double *a, int lda, const double *x, int incx, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * lda + j] * x[j * incx];
}

int main(void) {
    apply(30, 20, doubles(600), 20, doubles(20), 1, doubles(30));
    apply(30, 20, doubles(49), 1, doubles(20), 1, doubles(30));
    apply(30, 20, doubles(600) + 580, -20, doubles(20), 1, doubles(30));
    apply(30, 20, doubles(600), 20, doubles(20) + 19, -1, doubles(30));
    apply(30, 20, doubles(600), 20, doubles(1), 0, doubles(30));
}
