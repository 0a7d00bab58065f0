/* The output builds under the standard and warnings that the input builds under. */
/* flags: -std=c89 -Wall -Wextra -Wdeclaration-after-statement -Werror */
#include "support.h"

void multiply(int n, const double *a, const double *b, double *c);

void multiply(int n, const double *a, const double *b, double *c) {
    int i, j, k;
    double s;
    /* expect: guarded matrix_matrix_product */
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++) {
            s = 0;
            for (k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j];
            c[i * n + j] = s;
        }
}

int main(void) {
    multiply(31, doubles(961), doubles(961), doubles(961));
    return 0;
}
