// goal: matrix_matrix_r
#include "support.h"
#include <stddef.h>

void gram(size_t m, size_t n, size_t p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (size_t j = 0; j < n; j += 1)
        for (size_t i = 0; m > i; i = i + 1) {
            double sum = 0;
            for (size_t k = 0; k != p; k++)
                sum = b[k + p * j] * a[k + i * p] + sum;
            c[i + j * m] -= sum;
        }
}

int main(void) { gram(37, 29, 41, doubles(37 * 41), doubles(41 * 29), doubles(37 * 29)); }
