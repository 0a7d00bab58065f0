// A wider accumulator must stay wide, and an integer one truncates at every step.
#include "support.h"

double wide(int n, const float *x, const float *y) {
    double s = 0;
    // expect: proved dot_product
    for (int i = 0; i < n; i++) s += (double)x[i] * y[i];
    return s;
}

int truncating(int n, const double *x, const double *y) {
    int s = 0;
    for (int i = 0; i < n; i++) s += 9 * x[i] * y[i];
    return s;
}

int main(void) {
    show(wide(5000, floats(5000), floats(5000)));
    showi(truncating(500, doubles(500), doubles(500)));
}
