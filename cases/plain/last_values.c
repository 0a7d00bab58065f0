// Global counters and accumulators, a temporary that is read later, and a swap of cursors.
#include "support.h"

int i, j, k;
double sum;

void globals(int n, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++) {
            sum = 0;
            for (k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = 2 * sum;
        }
}

static double p[16][16], q[16][16], r[16][16];

void temporary(int m, int n) {
    int u = 5, v = 6, w = 7;
    double held = -1;
    // expect: proved matrix_matrix_product
    for (u = 0; u < m; u++)
        for (w = 0; w < 16; w++) {
            held = p[u][w];
            for (v = n - 1; v >= 0; v--) r[u][v] += held * q[w][v];
        }
    showi(u), showi(v), showi(w), show(held);
}

double resumed(int n, const double *x, const double *y) {
    double s = 0;
    int at = 3;
    if (n < 0) goto done;
    // expect: proved dot_product
    for (; at < n; at++) s += x[at] * y[at];
done:
    return s + at;
}

int main(void) {
    watch(p[0], 256), watch(q[0], 256), watch(r[0], 256);
    globals(12, doubles(144), doubles(144), doubles(144)), showi(i + j + k), show(sum);
    globals(1, doubles(1), &sum, doubles(1)), show(sum);
    temporary(16, 16), temporary(0, 16), temporary(4, -2);
    show(resumed(90, doubles(90), doubles(90))), show(resumed(2, 0, 0)), show(resumed(-1, 0, 0));
}
