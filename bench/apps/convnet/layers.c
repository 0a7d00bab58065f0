#include "layers.h"

void convolve(float *out, const float *in, const float *filters, const float *bias,
              int batch, int inputs, int outputs, int side) {
    for (int b = 0; b < batch; b++)
        for (int o = 0; o < outputs; o++)
            for (int y = 0; y < side; y++)
                for (int x = 0; x < side; x++) {
                    float sum = bias[o];
                    for (int c = 0; c < inputs; c++)
                        for (int ky = 0; ky < 3; ky++)
                            for (int kx = 0; kx < 3; kx++) {
                                int iy = y + ky - 1, ix = x + kx - 1;
                                if (iy >= 0 && iy < side && ix >= 0 && ix < side)
                                    sum += in[((b * inputs + c) * side + iy) * side + ix]
                                         * filters[((o * inputs + c) * 3 + ky) * 3 + kx];
                            }
                    out[((b * outputs + o) * side + y) * side + x] = sum;
                }
}

void rectify(float *maps, int n) {
    for (int i = 0; i < n; i++)
        maps[i] = maps[i] > 0.0f ? maps[i] : 0.0f;
}

void pool(float *out, const float *in, int maps, int side) {
    int half = side / 2;
    for (int m = 0; m < maps; m++)
        for (int y = 0; y < half; y++)
            for (int x = 0; x < half; x++) {
                float best = in[(m * side + 2 * y) * side + 2 * x];
                for (int dy = 0; dy < 2; dy++)
                    for (int dx = 0; dx < 2; dx++) {
                        float value = in[(m * side + 2 * y + dy) * side + 2 * x + dx];
                        if (value > best)
                            best = value;
                    }
                out[(m * half + y) * half + x] = best;
            }
}

void dense(float *out, const float *in, const float *weights, const float *bias, int batch, int inputs, int outputs) {
    for (int b = 0; b < batch; b++)
        for (int o = 0; o < outputs; o++) {
            float sum = bias[o];
            for (int i = 0; i < inputs; i++)
                sum += in[b * inputs + i] * weights[o * inputs + i];
            out[b * outputs + o] = sum;
        }
}
