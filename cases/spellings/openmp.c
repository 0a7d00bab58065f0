// flags: -fopenmp -Wall -Wextra -Werror
#include "support.h"

double reduced(int n, const double *x, const double *y) {
    double s = 1;
    // expect: proved dot_product
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : s) \
    schedule(static)
#endif
    for (int i = 0; i < n; i++) s += x[i] * y[i];
    return s;
}

void hinted(int n, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
#pragma omp parallel for collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
#pragma omp simd reduction(+ : s)
            for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j];
            c[i * n + j] = s;
        }
}

void shared(int n, const double *a, const double *b, double *c) {
#pragma omp parallel num_threads(2)
    {
        // expect: refused pragma
#pragma omp for collapse(2)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                // expect: guarded dot_product
                for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[j * n + k];
#pragma omp single
        // expect: guarded matrix_vector_product
        for (int i = 0; i < n; i++)
            for (int k = 0; k < n; k++) c[i] += a[i * n + k] * b[k];
    }
}

int main(void) {
    show(reduced(99, doubles(99), doubles(99)));
    hinted(10, doubles(100), doubles(100), doubles(100));
    shared(10, doubles(100), doubles(100), doubles(100));
}
