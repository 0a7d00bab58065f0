// flags: -DSCALE=2.0
// Macros stay macros in the output, and a conditional block inside a nest is never dropped.
#include "support.h"

#ifndef SCALE
#define SCALE 1.0
#endif
#define SQUARE(x) (x) * (x)

void multiply(int n, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            for (int k = 0; k < n; k++) c[i * n + j] += SCALE * a[i * n + k] * b[k * n + j] / SQUARE(2);
#ifndef UNCLAMPED
            if (c[i * n + j] < 0) c[i * n + j] = 0;
#endif
        }
}

double squares(int n, const double *x) {
    double s = 0;
    // expect: refused preprocessor-conditional
    for (int i = 0; i < n; i++) {
#define UNIT 1
        s += x[i] * x[i];
    }
    return s + UNIT;
}

int main(void) {
    multiply(20, doubles(400), doubles(400), doubles(400));
    show(squares(20, doubles(20)));
}
