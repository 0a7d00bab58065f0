#include "support.h"

void apply(long m, long n, const double *a, const double *x, double *y) {
    long cursor = m * n;
    // expect: guarded matrix_vector_product
    for (long i = m; i-- > 0;) {
        double s = 0;
        for (long j = n - 1; j >= 0; --j) s += a[--cursor] * x[j];
        y[i] = s / n;
    }
}

int main(void) { apply(53, 71, doubles(53 * 71), doubles(71), doubles(53)); }
