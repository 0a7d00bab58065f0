#include "sparse.h"

void spmv(const Csr *a, const double *x, double *y) {
#pragma omp parallel for
    for (int i = 0; i < a->rows; i++) {
        double sum = 0.0;
        for (int k = a->row_start[i]; k < a->row_start[i + 1]; k++)
            sum += a->val[k] * x[a->col[k]];
        y[i] = sum;
    }
}

double dot(int n, const double *x, const double *y) {
    double sum = 0.0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

void update(int n, double alpha, const double *x, double beta, double *y) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        y[i] = alpha * x[i] + beta * y[i];
}
