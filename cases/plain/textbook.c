// Static arrays and a scalar accumulator: legality is proved, so the original becomes a comment.
// goal: matrix_matrix_r
// goal: matrix_vector_r
// goal: dot_product_r
// goal: scan_r
#include "support.h"

double x[10][10], y[10][10], z[10][10];

int main(void) {
    double temp = 0;
    int i = 0, j = 0, k = 0;
    watch(&x[0][0], 100), watch(&y[0][0], 100), watch(&z[0][0], 100);
    // expect: proved matrix_matrix_product
    for (i = 0; i < 10; i++) {
        for (j = 0; j < 10; j++) {
            temp = 0;
            for (k = 0; k < 10; k++) {
                temp = temp + x[i][k] * y[k][j];
            }
            z[i][j] = temp;
        }
    }
    return 0;
}
