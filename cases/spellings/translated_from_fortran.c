// An old-style definition, sizes passed by pointer, shifted base pointers and a running index.
#include "support.h"

int apply_(n, m, a, x, y)
int *n, *m;
double *a, *x, *y;
{
    int i, j, k, i1, i2;
    double temp;
    --y, --x, --a;
    k = 0;
    i1 = *m;
    // expect: guarded matrix_vector_product
    for (j = 1; j <= i1; ++j) {
        temp = 0.;
        i2 = *n;
        for (i = 1; i <= i2; ++i) temp += a[k + i] * x[i];
        y[j] = temp;
        k += *n;
    }
    return 0;
}

int main(void) {
    int n = 71, m = 53;
    return apply_(&n, &m, doubles(71 * 53 + 1) + 1, doubles(72) + 1, doubles(54) + 1);
}
