#include "support.h"

static double a[20][20], b[20][20], c[20][20];

static void progress(void) { show(c[19][19] + c[0][0]); }

int main(void) {
    watch(a[0], 400), watch(b[0], 400), watch(c[0], 400);
    // expect: refused unknown-call
    for (int i = 0; i < 20; i++) {
        progress();
        // expect: proved matrix_vector_product
        for (int j = 0; j < 20; j++)
            for (int k = 0; k < 20; k++) c[i][j] += a[i][k] * b[k][j];
    }
}
