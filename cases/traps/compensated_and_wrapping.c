// A compensated sum is not a plain sum, and a narrow counter wraps around.
#include "support.h"

double compensated(int n, const double *x, const double *y) {
    double s = 0, lost = 0;
    for (int i = 0; i < n; i++) {
        double term = x[i] * y[i] - lost, next = s + term;
        lost = (next - s) - term;
        s = next;
    }
    return s;
}

double wrapping(int n, const double *x, const double *y) {
    double s = 0;
    unsigned char at = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) s += x[at++] * y[i];
    return s;
}

int main(void) {
    static double x[4002], y[4002];
    for (int i = 0; i < 4002; i++) x[i] = 0.25, y[i] = 1;
    x[0] = 4e15, x[4001] = -4e15;
    show(compensated(4002, x, y));
    show(wrapping(256, doubles(256), doubles(256)));
    show(wrapping(600, doubles(256), doubles(600)));
}
