// goal: matrix_vector_r
// not: matrix_matrix_r
#include "support.h"

void apply(float *out, const float *in, const float *weights, int width, int height) {
    // expect: guarded matrix_vector_product
    for (int row = 0; row < height; row++) {
        float total = 0.0f;
        for (int col = 0; col < width; col++) total += weights[row * width + col] * in[col];
        out[row] = total;
    }
}

int main(void) { apply(floats(53), floats(71), floats(53 * 71), 71, 53); }
