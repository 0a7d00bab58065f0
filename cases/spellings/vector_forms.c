/* Products with a vector that must first be formed, or whose result is never stored as it is. */
#include "support.h"

void counts(int m, int n, const double *a, const int *x, double *y) {
    // expect: guarded formed_product
    for (int i = 0; i < m; i++) {
        y[i] = 0;
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
    }
}

double distance(int n, const double *a, const double *x, const double *mean) {
    double q = 0;
    // expect: guarded formed_product
    for (int i = 0; i < n; i++) {
        double t = 0;
        for (int j = 0; j < n; j++) t += a[i * n + j] * (x[j] - mean[j]);
        q += t * (x[i] - mean[i]);
    }
    return q;
}

double energy(int m, int n, const double *a, const double *x, const double *y) {
    double q = 0;
    // expect: guarded bilinear_form
    for (int i = m - 1; i >= 0; i--)
        for (int j = 0; j < n; j++) q -= 0.5 * x[i] * a[i * n + j] * y[j];
    return q;
}

double on_rows(int n, double **a, const double *x) {
    double q = 0;
    // expect: refused not-worthwhile
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) q += x[i] * a[i][j] * x[j];
    return q;
}

void narrowed(int m, int n, const double *a, const double *x, float *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = (float)s;
    }
}

void both_halves(int n, int m, const double *a, const double *d, double *c) {
    // expect: guarded formed_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            double t = 0;
            for (int k = 0; k < m; k++) t += d[k] * a[i * m + k] * a[j * m + k];
            c[i * n + j] += t;
            c[j * n + i] += t;
        }
}

int main(void) {
    int x[12] = {1, 0, 3, -2, 0, 1, 1, 0, 7, 0, 1, 2};
    counts(20, 12, doubles(240), x, doubles(20));
    show(distance(12, doubles(144), doubles(12), doubles(12)));
    show(energy(20, 12, doubles(240), doubles(20), doubles(12)));
    narrowed(20, 12, doubles(240), doubles(12), floats(20));
    both_halves(12, 20, doubles(240), doubles(20), doubles(144));
}
