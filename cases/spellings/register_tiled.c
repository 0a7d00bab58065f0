// Four output rows at a time, summed in a small local array.
#include "support.h"

void dense(int rows_, int in, int out, const float *x, const float *w, float *y) {
    // expect: guarded matrix_matrix_product
    for (int r0 = 0; r0 < rows_; r0 += 4)
        for (int o = 0; o < out; o++) {
            float partial[4];
            for (int r = 0; r < 4; r++) partial[r] = 0;
            for (int i = 0; i < in; i++) {
                float weight = w[o * in + i];
                for (int r = 0; r < 4; r++) partial[r] += weight * x[(r0 + r) * in + i];
            }
            for (int r = 0; r < 4; r++) y[(r0 + r) * out + o] = partial[r];
        }
}

int main(void) {
    dense(36, 41, 29, floats(36 * 41), floats(29 * 41), floats(36 * 29));
    dense(34, 41, 29, floats(36 * 41), floats(29 * 41), floats(36 * 29));
}
