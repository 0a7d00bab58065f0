// A loop-invariant test picks the transposition inside the nest.
#include "support.h"

void multiply(char mode, int m, int n, int p, const double *a, const double *b, double *c) {
    int i, j, k;
    // expect: guarded matrix_matrix_product
    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++) {
            double s = 0;
            switch (mode) {
            case 'N': for (k = 0; k < p; k++) s += a[i + k * m] * b[k + j * p]; break;
            case 'T': for (k = 0; k < p; k++) s += a[k + i * p] * b[k + j * p]; break;
            }
            c[i + j * m] = s;
        }
}

int main(void) {
    for (const char *mode = "NTx"; *mode; mode++)
        multiply(*mode, 37, 29, 41, doubles(37 * 41), doubles(41 * 29), doubles(37 * 29));
}
