// The reduction loop is in the middle, one factor is hoisted, and the rows are padded.
// goal: matrix_matrix_r
#include "support.h"

void update(int m, int n, int p, float scale, float *a, int lda, float *b, int ldb, float *c, int ldc) {
    int r, s, t;
    // expect: guarded matrix_matrix_product
    for (r = 0; r < m; ++r)
        for (t = 0; t < p; ++t) {
            float factor = scale * a[r * lda + t];
            for (s = 0; s < n; ++s)
                c[r * ldc + s] += factor * b[t * ldb + s];
        }
}

int main(void) { update(37, 29, 41, 0.5f, floats(37 * 50), 50, floats(41 * 33), 33, floats(36 * 31 + 29), 31); }
