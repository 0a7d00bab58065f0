// goal: matrix_matrix_r
#include "support.h"

void multiply(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            c[i * n + j] = 0.0;
            for (int k = 0; k < p; k++)
                c[i * n + j] += a[i * p + k] * b[k * n + j];
        }
}

int main(void) { multiply(37, 29, 41, doubles(37 * 41), doubles(41 * 29), doubles(37 * 29)); }
