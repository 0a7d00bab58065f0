// goal: matrix_matrix_r
#include "support.h"

void multiply(double **a, double **b, double **c, int m, int n, int p) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            c[i][j] = 0;
            for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j];
        }
}

int main(void) { multiply(rows(37, 41), rows(41, 29), rows(37, 29), 37, 29, 41); }
