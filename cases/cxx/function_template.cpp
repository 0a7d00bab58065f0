// One template, used with types that BLAS has and one that it lacks.
#include "support.h"

template <typename T> void multiply(int n, const T *a, const T *b, T *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j) {
            T sum = T(0);
            for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main() {
    multiply(21, doubles(441), doubles(441), doubles(441));
    multiply(21, floats(441), floats(441), floats(441));
    multiply(21, ints(441), ints(441), ints(441));
}
