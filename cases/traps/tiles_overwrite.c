// Each k tile stores instead of adding, so only the last one counts.
#include "support.h"

void multiply(int n, const double *a, const double *b, double *c) {
    for (int k0 = 0; k0 < n; k0 += 8)
        // expect: guarded matrix_matrix_product
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                double s = 0;
                for (int k = k0; k < k0 + 8 && k < n; k++) s += a[i * n + k] * b[k * n + j];
                c[i * n + j] = s;
            }
}

int main(void) { multiply(27, doubles(729), doubles(729), doubles(729)); }
