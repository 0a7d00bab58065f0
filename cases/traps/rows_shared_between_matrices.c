// The row tables differ, but one row belongs to both an input and the output; then two output rows are one.
#include "support.h"

void multiply(double **a, double **b, double **c, int n) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i][j] += 0.1 * a[i][k] * b[k][j];
}

int main(void) {
    double **b = rows(20, 20), **c = rows(20, 20), **d = rows(20, 20);
    multiply(rows(20, 20), b, c, 20);
    c[3] = b[11];
    d[7] = d[2];
    multiply(rows(20, 20), b, c, 20);
    multiply(rows(20, 20), rows(20, 20), d, 20);
}
