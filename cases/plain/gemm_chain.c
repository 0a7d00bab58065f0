// Two products in one function; the second reads the first.
#include "support.h"

void chain(int n, const double *a, const double *b, const double *c, double *t, double *out) {
    int i, j, k;
    // expect: guarded matrix_matrix_product
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++) {
            t[i * n + j] = 0;
            for (k = 0; k < n; k++) t[i * n + j] += a[i * n + k] * b[k * n + j];
        }
    for (i = 0; i < n * n; i++) out[i] = 0;
    // expect: guarded matrix_matrix_product
    for (k = 0; k < n; k++)
        for (j = 0; j < n; j++)
            for (i = 0; i < n; i++) out[i * n + j] += t[i * n + k] * c[j * n + k];
}

int main(void) { chain(31, doubles(961), doubles(961), doubles(961), doubles(961), doubles(961)); }
