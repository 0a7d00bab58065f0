// Counters and the accumulator are read after the nest, also when a loop runs zero times.
#include "support.h"

void multiply(int m, int n, int p, const double *a, const double *b, double *c) {
    int i = -1, j = -2, k = -3;
    double s = 7;
    // expect: guarded matrix_matrix_product
    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++) {
            s = 0;
            for (k = 0; k < p; k++) s += a[i * p + k] * b[k * n + j];
            c[i * n + j] = s;
        }
    showi(i), showi(j), showi(k), show(s);
}

int main(void) {
    multiply(20, 21, 22, doubles(440), doubles(462), doubles(420));
    multiply(20, 0, 22, doubles(440), doubles(1), doubles(1));
    multiply(-4, 21, 22, doubles(1), doubles(462), doubles(1));
}
