// goal: matrix_vector_r
#include "support.h"

void apply(int m, int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) {
        const double *row = a + (long)i * n;
        double s0 = 0, s1 = 0;
        int j = 0;
        for (; j + 3 < n; j += 4) {
            s0 += row[j] * x[j] + row[j + 1] * x[j + 1];
            s1 += row[j + 2] * x[j + 2] + row[j + 3] * x[j + 3];
        }
        for (; j < n; j++) s0 += row[j] * x[j];
        y[i] = s0 + s1;
    }
}

int main(void) { apply(53, 71, doubles(53 * 71), doubles(71), doubles(53)); }
