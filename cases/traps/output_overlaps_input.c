// The same function is called with separate, identical and partly overlapping arrays.
#include "support.h"

void multiply(int n, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < n; k++) s += 0.1 * a[i * n + k] * b[k * n + j];
            c[i * n + j] = s;
        }
}

int main(void) {
    double *same = doubles(400), *shifted = doubles(799);
    multiply(20, doubles(400), doubles(400), doubles(400));
    multiply(20, same, doubles(400), same);
    multiply(20, doubles(400), shifted, shifted + 399);
}
