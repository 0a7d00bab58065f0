// Dividing by a subnormal number is fine; its reciprocal is infinite.
#include "support.h"

void normalize(int n, double *x, double by) {
    // expect: guarded scale
    for (int i = 0; i < n; i++) x[i] /= by;
}

int main(void) {
    double *tiny = doubles(50);
    for (int i = 0; i < 50; i++) tiny[i] = 1e-310 * (i % 4);
    normalize(50, tiny, 4e-310);
    normalize(50, doubles(50), 3);
}
