// goal: matrix_matrix_r
#include "support.h"

void multiply(const float *left, const float *right, float *out, unsigned m, unsigned n, unsigned p) {
    unsigned rows_left = m;
    // expect: guarded matrix_matrix_product
    while (rows_left--) {
        for (unsigned col = 0; col < n; col++) {
            const float *l = left, *r = right + col;
            float sum = 0;
            unsigned count = p;
            do {
                sum += *l++ * *r;
                r += n;
            } while (--count > 0);
            *out++ = sum;
        }
        left += p;
    }
}

int main(void) { multiply(floats(37 * 41), floats(41 * 29), floats(37 * 29), 37, 29, 41); }
