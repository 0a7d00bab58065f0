// With no columns the loop still zeroes y; gemv returns without touching it.
#include "support.h"

void apply(int m, int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) {
        y[i] = 0;
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
    }
}

int main(void) {
    apply(40, 30, doubles(1200), doubles(30), doubles(40));
    apply(40, 0, 0, 0, doubles(40));
    apply(40, -3, 0, 0, doubles(40));
}
