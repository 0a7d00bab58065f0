#include "support.h"
#include <complex.h>

void multiply(int n, const double complex *a, const double complex *b, double complex *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += conj(a[k * n + i]) * b[k * n + j];
}

int main(void) { multiply(21, (void *)doubles(882), (void *)doubles(882), (void *)doubles(882)); }
