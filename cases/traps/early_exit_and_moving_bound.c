#include "support.h"

double until_large(int n, const double *x, const double *y) {
    double s = 0;
    for (int i = 0; i < n; i++) {
        if (x[i] > 0.95) break;
        s += x[i] * y[i];
    }
    return s;
}

double shrinking(int n, const double *x, const double *y) {
    double s = 0;
    // expect: proved dot_product
    for (int i = 0; i < n; i++, n--) s += x[i] * y[i];
    return s;
}

double skipping(int n, const double *x, const double *y) {
    double s = 0;
    for (int i = 0; i < n; i++) {
        s += x[i] * y[i];
        if (s > 1) i++;
    }
    return s;
}

int main(void) {
    double *x = doubles(500), *y = doubles(500);
    show(until_large(500, x, y)), show(shrinking(500, x, y)), show(skipping(500, x, x));
}
