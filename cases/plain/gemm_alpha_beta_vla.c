// goal: matrix_matrix_r
#include "support.h"

void blend(int m, int n, int p, double alpha, double beta, double c[m][n], double a[m][p], double b[p][n]) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            c[i][j] *= beta;
        for (int k = 0; k < p; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += alpha * a[i][k] * b[k][j];
    }
}

int main(void) {
    blend(37, 29, 41, 1.5, 1.2, (void *)doubles(37 * 29), (void *)doubles(37 * 41), (void *)doubles(41 * 29));
}
