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

static double a[20][20], y[20];

void solve(int n) {
    // expect: proved triangular_solve
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) y[i] -= a[i][j] * y[j];
        y[i] *= 1 / a[i][i];
    }
}

void factor(int n) {
    // expect: proved lu
    for (int k = 0; k < n; k++) {
        double reciprocal = 1 / a[k][k];
        for (int i = k + 1; i < n; i++) {
            a[i][k] *= reciprocal;
            for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
        }
    }
}

int main(void) {
    __builtin_memcpy(a, dominant(20), sizeof a);
    y[0] = 1, solve(20), factor(20), show(y[19]), show(a[19][19]);
    a[0][0] = a[19][0] = y[0] = 1e-310, solve(20), factor(20), show(y[0]), show(a[19][0]);
    double *tiny = doubles(50);
    for (int i = 0; i < 50; i++) tiny[i] = 1e-310 * (i % 4);
    normalize(50, tiny, 4e-310);
    normalize(50, doubles(50), 3);
    tiny[0] = tiny[1] = 49; // 49 * (1 / 49.0) is less than 1
    normalize(1, tiny, 49), shrink(1, tiny + 1, 49);
    showi((long)tiny[0]), showi((long)tiny[1]);
}
