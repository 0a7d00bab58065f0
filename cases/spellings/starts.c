// Ways to start a sum: memset, a peeled term, a test for the first iteration, fma.
// flags: -Wall -Wextra -Werror
#include "support.h"
#include <math.h>
#include <string.h>

void cleared(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        memset(c + i * n, 0, n * sizeof(double));
        for (int k = 0; k < p; k++)
            for (int j = 0; j < n; j++) c[i * n + j] = fma(a[i * p + k], b[k * n + j], c[i * n + j]);
    }
}

void peeled(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double s = a[i * p] * b[j];
            for (int k = 1; k < p; k++) s += a[i * p + k] * b[k * n + j];
            c[i * n + j] = s;
        }
}

void tested(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++)
            for (int j = 0; j < n; j++) {
                if (k == 0) c[i * n + j] = 0;
                c[i * n + j] += a[i * p + k] * b[k * n + j];
            }
}

void chosen(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++) c[i * n + j] = (k ? c[i * n + j] : 0) + a[i * p + k] * b[k * n + j];
}

void rectified(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < p; k++) s += a[i * p + k] * b[k * n + j];
            double v = c[i * n + j] + s;
            c[i * n + j] = v > 0 ? v : 0;
        }
}

void clamped(int m, int n, int p, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < p; k++) s += a[i * p + k] * b[k * n + j];
            s += b[j];
            if (s < 0) s *= 0.1;
            c[i * n + j] = s;
        }
}

void row_at_a_time(int m, int n, int p, const double *a, const double *b, double *c) {
    double row[16];
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) row[j] = 0;
        for (int k = 0; k < p; k++)
            for (int j = 0; j < n; j++) row[j] += a[i * p + k] * b[k * n + j];
        for (int j = 0; j < n; j++) {
            c[i * n + j] += row[j];
            c[i * n + j] = fabs(c[i * n + j]);
        }
    }
}

int main(void) {
    void (*all[])(int, int, int, const double *, const double *, double *) = {
        cleared, peeled, tested, chosen, rectified, clamped, row_at_a_time};
    for (int f = 0; f < 7; f++)
        for (int p = 0; p < 12; p += p < 2 ? 1 : 9) all[f](9, 10, p, doubles(108), doubles(120), doubles(90));
}
