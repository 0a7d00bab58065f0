// Dividing by a subnormal number is fine; its reciprocal is infinite.
#include "support.h"

void normalize(int n, double *x, double by) {
    // expect: proved scale
    for (int i = 0; i < n; i++) x[i] /= by;
}

void shrink(int n, double *x, double by) {
    // expect: proved scale
    for (int i = 0; i < n; i++) x[i] *= 1 / by;
}

int main(void) {
    double *tiny = doubles(50);
    for (int i = 0; i < 50; i++) tiny[i] = 1e-310 * (i % 4);
    normalize(50, tiny, 4e-310);
    normalize(50, doubles(50), 3);
    tiny[0] = tiny[1] = 49; // 49 * (1 / 49.0) is less than 1
    normalize(1, tiny, 49), shrink(1, tiny + 1, 49);
    showi((long)tiny[0]), showi((long)tiny[1]);
}
