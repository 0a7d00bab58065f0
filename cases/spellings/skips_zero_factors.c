// The skip hides a NaN in b from the rows where a is zero.
#include "support.h"

void multiply(int n, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++) {
            const double factor = a[i * n + k];
            if (factor == 0.0) continue;
            for (int j = 0; j < n; j++) c[i * n + j] += factor * b[k * n + j];
        }
}

int main(void) {
    double *a = doubles(900), *b = doubles(900);
    a[2] = 0, b[2 * 30 + 5] = not_a_number();
    multiply(30, doubles(900), doubles(900), doubles(900));
    multiply(30, a, b, doubles(900));
}
