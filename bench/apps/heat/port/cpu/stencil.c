#include "stencil.h"

void step(int n, const double *restrict from, double *restrict to) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++) {
        const double *row = from + i * n;
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] = row[j] + DIFFUSION * (row[j - n] + row[j + n] + row[j - 1] + row[j + 1] - 4.0 * row[j]);
    }
}

double residual(int n, const double *a, const double *b) {
    double sum = 0.0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n * n; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}
