// The last n % 4 products are left out, and the second loop repeats an element.
#include "support.h"

double partial(int n, const double *x, const double *y) {
    double s = 0;
    // expect: proved dot_product
    for (int i = 0; i + 3 < n; i += 4)
        s += x[i] * y[i] + x[i + 1] * y[i + 1] + x[i + 2] * y[i + 2] + x[i + 3] * y[i + 3];
    return s;
}

double slipped(int n, const double *x, const double *y) {
    double s = 0;
    // expect: refused not-worthwhile
    for (int i = 0; i < n; i += 4)
        s += x[i] * y[i] + x[i + 1] * y[i + 1] + x[i + 2] * y[i + 1] + x[i + 3] * y[i + 3];
    return s;
}

int main(void) { show(partial(403, doubles(403), doubles(403))), show(slipped(400, doubles(400), doubles(400))); }
