// Each thread runs a part of the loop; one library call per thread would repeat the whole sum.
// flags: -fopenmp
#include "support.h"

static double total;

static void share(int n, const double *a, const double *x, double *y) {
    // expect: refused pragma
#pragma omp for
    for (int i = 0; i < n; i++)
        // expect: guarded dot_product
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
    // expect: refused pragma
#pragma omp for reduction(+ : total)
    for (int i = 0; i < n; i++) total += x[i] * y[i];
}

int main(void) {
    double *a = doubles(1600), *x = doubles(40), *y = doubles(40);
#pragma omp parallel num_threads(3)
    share(40, a, x, y);
    show(total);
}
