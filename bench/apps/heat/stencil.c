#include "stencil.h"

void step(int n, const double *from, double *to) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double around = from[(i - 1) * n + j] + from[(i + 1) * n + j]
                          + from[i * n + j - 1] + from[i * n + j + 1];
            to[i * n + j] = from[i * n + j] + DIFFUSION * (around - 4.0 * from[i * n + j]);
        }
}

double residual(int n, const double *a, const double *b) {
    double sum = 0.0;
    for (int i = 0; i < n * n; i++) {
        double change = a[i] - b[i];
        sum += change * change;
    }
    return sum;
}
