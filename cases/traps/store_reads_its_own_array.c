// The store of a sum reads an element that is, in some iterations, the one that it writes.
#include "support.h"

void covariance_update(int n, const double *restrict k, double *restrict p) {
    // expect: proved symmetric_rank_k
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double s = 0;
            for (int l = 0; l < n; l++) s += k[i * n + l] * k[j * n + l];
            p[i * n + j] = p[j * n + i] = p[i * n + j] - s;
        }
}

void adds_the_mirror(int n, const double *restrict b, const double *restrict c, double *restrict a) {
    // expect: refused dependence
    for (int i = 0; i < n; i++)
        // expect: guarded matrix_vector_product
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < n; k++) s += b[i * n + k] * c[k * n + j];
            a[i * n + j] = s + a[j * n + i];
        }
}

void adds_the_first(int n, const double *restrict a, const double *restrict x, double *restrict y) {
    // expect: refused dependence
    for (int i = 0; i < n; i++) {
        double s = 0;
        // expect: proved dot_product
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s + y[0];
    }
}

void scales_by_itself(int n, const double *restrict a, const double *restrict x, double *restrict y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = y[0] * s + y[i];
    }
}

int main(void) {
    covariance_update(12, doubles(144), doubles(144));
    adds_the_mirror(12, doubles(144), doubles(144), doubles(144));
    adds_the_first(12, doubles(144), doubles(12), doubles(12));
    scales_by_itself(12, doubles(144), doubles(12), doubles(12));
}
