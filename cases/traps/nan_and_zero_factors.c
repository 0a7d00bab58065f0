// Zero times NaN is NaN in the loop; BLAS skips the operand when alpha or beta is zero.
#include "support.h"

void blend(int n, double alpha, double beta, const double *a, const double *b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j];
            c[i * n + j] = alpha * s + beta * c[i * n + j];
        }
}

int main(void) {
    double *a = doubles(400), *c = doubles(400);
    a[45] = c[17] = not_a_number();
    blend(20, 2, 3, doubles(400), doubles(400), doubles(400));
    blend(20, 1, 0, doubles(400), doubles(400), c);
    blend(20, 0, 1, a, doubles(400), doubles(400));
}
