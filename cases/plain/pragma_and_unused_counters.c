// The pragma belongs to the loop, and no variable may be left unused by the rewrite.
// flags: -fopenmp -Wall -Wextra -Werror
#include "support.h"

static double a[30][31], b[31][32], c[30][32];

int main(void) {
    int i, j, k;
    watch(a[0], 30 * 31), watch(b[0], 31 * 32), watch(c[0], 30 * 32);
    // expect: proved matrix_matrix_product
#pragma omp parallel for private(j, k)
    for (i = 0; i < 30; i++)
        for (j = 0; j < 32; j++)
            for (k = 0; k < 31; k++) c[i][j] += a[i][k] * b[k][j];
    return 0;
}
