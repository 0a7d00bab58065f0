// flags: -Wall -Wextra -Werror
// Each loop is the only user of some name, which the compiler must still find used.
#include "support.h"

static double product(double a, double b) { return a * b; }

double helper(int n, const double *x, const double *y) {
    double s = 0;
    // expect: proved dot_product
    for (int i = 0; i < n; i++) s += product(x[i], y[i]);
    return s;
}

namespace {
double at(const double *x, int i) { return x[i]; }
}

double unnamed(int n, const double *x, const double *y) {
    double s = 0;
    // expect: proved dot_product
    for (int i = 0; i < n; i++) s += at(x, i) * y[i];
    return s;
}

double local_type(int n, const double *x) {
    typedef long position;
    double s = 0;
    // expect: proved dot_product
    for (position i = 0; i < n; i++) s += x[i] * x[i];
    return s;
}

static double square(double v) { return v * v; }
#define SQUARE(v) square(v)

double macro(int n, const double *x) {
    double s = 0;
    // expect: proved dot_product
    for (int i = 0; i < n; i++) s += SQUARE(x[i]);
    return s;
}

int main() {
    double *x = doubles(200), *y = doubles(200);
    show(helper(200, x, y)), show(unnamed(200, x, y)), show(local_type(200, x)), show(macro(200, x));
}
