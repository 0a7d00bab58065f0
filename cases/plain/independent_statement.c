// A statement that is no part of the product, and independent of it, survives the rewrite.
#include "support.h"

static double a[30][30], b[30][30], c[30][30], marks[30];

int main(void) {
    watch(a[0], 900), watch(b[0], 900), watch(c[0], 900), watch(marks, 30);
    // expect: proved matrix_matrix_product
    for (int i = 0; i < 30; i++) {
        marks[i] = i * 0.5;
        for (int j = 0; j < 30; j++)
            for (int k = 0; k < 30; k++) c[i][j] += a[i][k] * b[k][j];
    }
}
