// Two outer loops fold into one dimension; the work before and after the sum is split off.
// flags: -fopenmp
// goal: matrix_matrix_r
#include "support.h"
#include <math.h>

void dense(int groups, int steps, int in, int out, const float *x, const float *w, const float *bias, float *y) {
    // expect: guarded matrix_matrix_product
#pragma omp parallel for collapse(2)
    for (int g = 0; g < groups; g++)
        for (int s = 0; s < steps; s++)
            for (int o = 0; o < out; o++) {
                int item = g * steps + s;
                float level = bias ? bias[o] : 0.0f;
                for (int i = 0; i < in; i++) level += x[item * in + i] * w[o * in + i];
                y[item * out + o] = tanhf(level);
            }
}

int main(void) {
    dense(3, 11, 41, 29, floats(33 * 41), floats(29 * 41), floats(29), floats(33 * 29));
    dense(3, 11, 41, 29, floats(33 * 41), floats(29 * 41), 0, floats(33 * 29));
}
