#include <stdlib.h>
#include <string.h>
#include "cpu_port.h"
#include "layers.h"

/* A row for each weight of a filter, with the pixels that it meets. Those beyond the border stay zero. */
static void unfold(float *patches, const float *image, int inputs, int side) {
    for (int row = 0; row < inputs * 9; row++) {
        int dy = row / 3 % 3 - 1, dx = row % 3 - 1;
        const float *map = image + row / 9 * side * side;
        for (int y = dy < 0; y < side - (dy > 0); y++)
            memcpy(patches + (row * side + y) * side + (dx < 0), map + (y + dy) * side + (dx > 0),
                   sizeof(float) * (side - (dx != 0)));
    }
}

void convolve(float *out, const float *in, const float *filters, const float *bias,
              int batch, int inputs, int outputs, int side) {
    int pixels = side * side, taps = inputs * 9;
#pragma omp parallel
    {
        float *patches = calloc((size_t)taps * pixels, sizeof *patches);
#pragma omp for nowait
        for (int b = 0; b < batch; b++) {
            float *maps = out + b * outputs * pixels;
            unfold(patches, in + b * inputs * pixels, inputs, side);
            for (int o = 0; o < outputs; o++)
                for (int i = 0; i < pixels; i++)
                    maps[o * pixels + i] = bias[o];
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, outputs, pixels, taps, 1.0f,
                        filters, taps, patches, pixels, 1.0f, maps, pixels);
        }
        free(patches);
    }
}

static inline float larger(float a, float b) { return a > b ? a : b; }

void rectify(float *maps, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        maps[i] = larger(maps[i], 0.0f);
}

void pool(float *restrict out, const float *restrict in, int maps, int side) {
    int half = side / 2;
#pragma omp parallel for
    for (int y = 0; y < maps * half; y++) {
        const float *top = in + 2 * y * side, *bottom = top + side;
        for (int x = 0; x < half; x++)
            out[y * half + x] = larger(larger(top[2 * x], top[2 * x + 1]), larger(bottom[2 * x], bottom[2 * x + 1]));
    }
}

void dense(float *out, const float *in, const float *weights, const float *bias, int batch, int inputs, int outputs) {
    for (int b = 0; b < batch; b++)
        memcpy(out + b * outputs, bias, sizeof(float) * outputs);
    product(CblasNoTrans, CblasTrans, batch, outputs, inputs, in, weights, 1.0f, out);
}
