// Loads that one arm makes, a counter that only a type reads, and conversions that matter.
#include "support.h"

struct layer { double *scale; };

void scaled(int n, const double *a, const double *x, double *y, const struct layer *l) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s * (l ? *l->scale : 1);
    }
}

void partly_scaled(int n, int count, const double *a, const double *x, double *y, const struct layer *l) {
    // expect: refused unbounded-access
    for (int i = 0; i < n; i++) {
        double s = 0;
        // expect: proved dot_product
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s + (i < count ? l->scale[i] : 0);
    }
}

void shifted(int n, const double *a, const double *x, double *y) {
    int i = 1;
    // expect: guarded matrix_vector_product
    for (i = 0; i < n; i++) {
        double s = 0;
        long one = 1;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s + (double)(one << (i + 30));
    }
    show(((const double(*)[i])a)[1][0]);
}

void rounded(int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = (float)s;
    }
}

double two_limits(unsigned long n, unsigned long m, const double *x) {
    double s = 0;
    // expect: guarded dot_product
    for (unsigned long i = 0; i < n && i < m; i++) s += x[i] * x[i];
    return s;
}

double short_circuit(int m, const int *n, const double *x) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < m && i < *n; i++) s += x[i] * x[i];
    return s;
}

void late_rows(int n, int from, const int *shift, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
        for (int k = from; k < i; k++) y[i] += x[k + *shift];
    }
}

int main(void) {
    const int one = 1, many = 12;
    show(short_circuit(20, &many, doubles(12))), show(short_circuit(0, 0, 0));
    late_rows(12, 3, &one, doubles(144), doubles(12), doubles(12));
    late_rows(12, 12, 0, doubles(144), doubles(12), doubles(12));
    rounded(12, doubles(144), doubles(12), doubles(12));
    show(two_limits(30, 20, doubles(20))), show(two_limits(-1ul, 20, doubles(20)));
    scaled(12, doubles(144), doubles(12), doubles(12), 0);
    partly_scaled(12, 0, doubles(144), doubles(12), doubles(12), 0);
    shifted(12, doubles(144), doubles(12), doubles(12));
}
