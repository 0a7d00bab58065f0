// The factor is re-read on every iteration, and it lives inside the output.
#include "support.h"

void apply(int n, const double *factor, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += *factor * a[i * n + j] * x[j];
}

void dot_into(int n, const double *x, const double *y, double *out) {
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) *out += x[i] * y[i];
}

int main(void) {
    double *y = doubles(20), *x = doubles(300);
    apply(20, x, doubles(400), doubles(20), y), dot_into(20, x, x, y);
    apply(20, y + 3, doubles(400), doubles(20), y);
    dot_into(300, x, doubles(300), x + 150);
}
