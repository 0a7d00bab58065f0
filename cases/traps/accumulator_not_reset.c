// The sum carries over from one element to the next: a running total, not a matrix product.
// not: matrix_matrix_r
#include "support.h"

void totals(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) {
            // expect: proved dot_product
            for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j];
            c[i * n + j] = s;
        }
    }
}

int main(void) { totals(20, doubles(400), doubles(400), doubles(400)); }
