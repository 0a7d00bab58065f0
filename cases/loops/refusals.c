#include "support.h"
#include <math.h>
#include <string.h>

void recur(int n, double *x) {
    // expect: refused carried-dependence
    for (int i = 1; i < n; i++) x[i] = cos(x[i - 1]);
}

void carried_scalar(int n, double *x) {
    double before = 0;
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) {
        if (x[i] > 0) before = x[i];
        x[i] = before;
    }
}

void collides(int n, const int *to, const double *x, double *y) {
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) y[to[i] + 9] = x[i];
}

void prints(int n, const double *x) {
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) show(x[i]);
}

void leaves(int n, double *x) {
    // expect: refused early-exit
    for (int i = 0; i < n; i++) {
        if (x[i] > 0.9) break;
        x[i] = cos(x[i]);
    }
}

double last_positive(int n, const double *x, double *y) {
    double seen = 0;
    // expect: refused final-values
    for (int i = 0; i < n; i++)
        if (x[i] > 0) seen = x[i], y[i] = seen;
    return seen;
}

void partly_filled(int n, const double *x, double *y) {
    double kept[4] = {0, 0, 0, 5};
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) {
        kept[0] = x[i];
        y[i] = kept[0] + kept[3];
        kept[3] = x[i];
    }
}

void renewed(int n, const double *restrict x, double *restrict y) {
    double t[4];
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        memset(t, 0, sizeof t);
        for (int k = 0; k < 4; k++) t[k] += k * x[i];
        y[i] = t[1] + t[3];
    }
}

void cleared_once(int n, const double *restrict x, double *restrict y) {
    double t[4];
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) {
        if (i == 0) memset(t, 0, sizeof t);
        t[0] = t[0] / 2 + x[i];
        y[i] = t[0];
    }
}

void cleared_afterwards(int n, const double *restrict x, double *restrict y) {
    double t[4] = {1, 2, 3, 4};
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) {
        y[i] = t[i & 1] + x[i];
        memset(t, 0, sizeof t);
    }
}

void selected(int n, const double *wanted, const double *x, double *restrict y) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused conditional-read
    for (int i = 0; i < n; i++)
        if (wanted[i] > 99) y[i] = cos(x[i]);
}

void gathers(int n, const double *from, const double *restrict x, double *restrict y) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused unknown-transfer
    for (int i = 0; i < n; i++) y[i] = cos(x[(int)(9 * from[i]) + 9]);
}

void by_rows(int n, double **a, double **b) {
    // expect openmp: guarded parallel_loop
    for (int i = 1; i < n; i++)
        // expect cuda opencl: guarded parallel_loop
        for (int j = 0; j < n; j++) b[i][j] = cos(a[i - 1][j] + a[i][j]);
}

int main(void) {
    double *wanted = doubles(50);
    double **table = rows(9, 9);
    wanted[0] = 100;
    recur(50, doubles(50)), carried_scalar(50, doubles(50));
    collides(50, ints(50), doubles(50), doubles(19)), prints(5, doubles(5)), leaves(50, doubles(50));
    show(last_positive(50, doubles(50), doubles(50))), partly_filled(50, doubles(50), doubles(50));
    renewed(50, doubles(50), doubles(50)), cleared_once(50, doubles(50), doubles(50));
    cleared_afterwards(50, doubles(50), doubles(50));
    selected(50, wanted, doubles(1), doubles(1)), gathers(50, doubles(50), doubles(19), doubles(50));
    by_rows(9, rows(9, 9), rows(9, 9)), by_rows(9, table, table);
}
