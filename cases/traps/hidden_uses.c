// A load that only one arm makes, a counter that only a type reads, and a wide shift.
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

int main(void) {
    scaled(12, doubles(144), doubles(12), doubles(12), 0);
    partly_scaled(12, 0, doubles(144), doubles(12), doubles(12), 0);
    shifted(12, doubles(144), doubles(12), doubles(12));
}
