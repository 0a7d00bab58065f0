#include "support.h"
#include <math.h>

// recognize: ignore
void left_alone(int n, double *x) {
    // expect: refused ignored
    for (int i = 0; i < n; i++) x[i] = cos(x[i]);
}

void permuted(int n, const int *to, const double *x) {
    double y[64];
    watch(y, 0);
    /* recognize: parallel */
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[to[i]] = cos(x[i]);
    for (int i = 0; i < n; i++) show(y[i]);
}

/* recognize: no-alias, resident(weights) */
void weigh(int n, const double *weights, double *x) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) // recognize: tile(4, 8)
        for (int j = 0; j < n; j++) x[i * n + j] = weights[j] * cos(x[i * n + j]);
}

void one_row_a_block(int n, const double *a, double *b) {
    // recognize: tile(32)
    // expect: guarded parallel_loop
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) b[i * n + j] = a[(i - 1) * n + j] + a[(i + 1) * n + j] - a[i * n + j + 1];
}

void changes_it(int n, double *x) {
    // recognize: resident(x)
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused directive
    for (int i = 0; i < n; i++) x[i] = cos(x[i]);
}

double latest;

void reads_its_copy(int n, const int *to, const double *seen) {
    double y[64];
    watch(y, 0);
    /* recognize: parallel */
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        latest = 2 * i;
        y[i] = cos(*seen) + to[i];
    }
    for (int i = 0; i < n; i++) show(y[i]);
}

static _Thread_local double scale;
static double scaled(int depth) { return depth ? scaled(depth - 1) : scale; }
static void halve(int i, double *half) { i > 1 ? halve(i - 2, half), ++*half : (*half = 0); }

void calls_share(int n, double *x) {
    double half;
    scale = 3;
    /* recognize: parallel */
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) x[i] = scaled(1);
    show(x[n - 1]);
    /* recognize: parallel */
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) {
        halve(i, &half);
        x[i] += half;
    }
}

int main(void) {
    int to[64];
    double *weights = doubles(19);
    for (int i = 0; i < 64; i++) to[i] = opaque(i * 5 % 64);
    left_alone(50, doubles(50)), permuted(64, to, doubles(64)), changes_it(50, doubles(50));
    reads_its_copy(64, to, weights), reads_its_copy(64, to, &latest), calls_share(50, doubles(50));
    weigh(19, weights, doubles(19 * 19)), weigh(19, weights, doubles(19 * 19));
    one_row_a_block(19, doubles(19 * 19), doubles(19 * 19));
}
