// goal: matrix_vector_r
#include "support.h"

void apply(int m, int n, const double *a, const double *x, int step, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            y[2 * j] += x[i * step] * a[i * n + j];
}

int main(void) { apply(53, 71, doubles(53 * 71), doubles(52 * 3 + 1), 3, doubles(141)); }
