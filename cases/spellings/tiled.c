// goal: matrix_matrix_r
#include "support.h"

#define TILE 16
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void multiply(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i0 = 0; i0 < m; i0 += TILE)
        for (int k0 = 0; k0 < p; k0 += TILE)
            for (int j0 = 0; j0 < n; j0 += TILE)
                for (int i = i0; i < MIN(i0 + TILE, m); i++)
                    for (int k = k0; k < k0 + TILE && k < p; k++)
                        for (int j = j0; j < MIN(n, j0 + TILE); j++)
                            c[i * n + j] += a[i * p + k] * b[k * n + j];
}

int main(void) { multiply(37, 29, 41, doubles(37 * 41), doubles(41 * 29), doubles(37 * 29)); }
