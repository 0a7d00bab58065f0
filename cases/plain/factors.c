// A factor inside an empty sum is never used; one outside it multiplies a zero.
#include "support.h"

static double a[20][20], b[20][20], c[20][20], d[20][20], e[20][20];

static void inside(int p, double alpha, double beta) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < 20; j++) {
            c[i][j] *= beta;
            for (int k = 0; k < p; k++) c[i][j] += alpha * a[i][k + 1] * b[k][j];
        }
}

static void outside(int p, double alpha) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < 20; j++) {
            double s = 0;
            for (int k = 0; k < p; k++) s += a[i][k] * b[k][j];
            d[i][j] = d[i][j] - s * alpha;
        }
}

static void mean(int p) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < 20; j++) {
            double s = 0;
            for (int k = 0; k < p; k++) s -= -a[k][i] * b[k][j];
            e[i][j] = s / p;
        }
}

int main(void) {
    watch(a[0], 400), watch(b[0], 400), watch(c[0], 400), watch(d[0], 400), watch(e[0], 400);
    inside(19, 2, 0.5), inside(0, not_a_number(), 2), show(c[3][4]);
    outside(20, 3), show(d[3][4]), outside(0, not_a_number());
    mean(20), show(e[3][4]), mean(0);
}
