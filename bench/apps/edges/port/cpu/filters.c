#include <math.h>
#include "filters.h"

static int clamp(int i, int n) { return i < 0 ? 0 : i >= n ? n - 1 : i; }

void gaussian(float *weights, float sigma) {
    float total = 0.0f;
    for (int k = -RADIUS; k <= RADIUS; k++)
        total += weights[k + RADIUS] = expf(-k * k / (2 * sigma * sigma));
    for (int k = 0; k <= 2 * RADIUS; k++)
        weights[k] /= total;
}

void equalize(float *out, const unsigned char *in, int n) {
    int counts[256] = {0}, below = 0;
#pragma omp parallel for reduction(+ : counts[:256])
    for (int i = 0; i < n; i++)
        counts[in[i]]++;
    float level[256];
    for (int grey = 0; grey < 256; grey++)
        level[grey] = (float)(below += counts[grey]) / n;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[i] = level[in[i]];
}

static inline float along_row(const float *row, const float *weights, int x, int width, int clamps) {
    float sum = 0.0f;
    for (int k = -RADIUS; k <= RADIUS; k++)
        sum += weights[k + RADIUS] * row[clamps ? clamp(x + k, width) : x + k];
    return sum;
}

void blur(float *restrict out, float *restrict rows, const float *restrict in, const float *restrict weights,
          int width, int height) {
#pragma omp parallel
    {
#pragma omp for
        for (int y = 0; y < height; y++) {
            const float *from = in + y * width;
            float *to = rows + y * width;
            for (int x = 0; x < RADIUS; x++) {
                to[x] = along_row(from, weights, x, width, 1);
                to[width - 1 - x] = along_row(from, weights, width - 1 - x, width, 1);
            }
#pragma omp simd
            for (int x = RADIUS; x < width - RADIUS; x++)
                to[x] = along_row(from, weights, x, width, 0);
        }
#pragma omp for
        for (int y = 0; y < height; y++) {
            const float *near[2 * RADIUS + 1];
            for (int k = -RADIUS; k <= RADIUS; k++)
                near[k + RADIUS] = rows + clamp(y + k, height) * width;
#pragma omp simd
            for (int x = 0; x < width; x++) {
                float sum = 0.0f;
                for (int k = 0; k <= 2 * RADIUS; k++)
                    sum += weights[k] * near[k][x];
                out[y * width + x] = sum;
            }
        }
    }
}

static inline float sobel(const float *up, const float *here, const float *down, int left, int x, int right) {
    float gx = up[right] - up[left] + 2 * (here[right] - here[left]) + down[right] - down[left];
    float gy = down[left] - up[left] + 2 * (down[x] - up[x]) + down[right] - up[right];
    return fabsf(gx) + fabsf(gy);
}

void gradient(float *out, const float *in, int width, int height) {
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        const float *up = in + clamp(y - 1, height) * width, *here = in + y * width;
        const float *down = in + clamp(y + 1, height) * width;
        float *to = out + y * width;
        to[0] = sobel(up, here, down, 0, 0, 1);
#pragma omp simd
        for (int x = 1; x < width - 1; x++)
            to[x] = sobel(up, here, down, x - 1, x, x + 1);
        to[width - 1] = sobel(up, here, down, width - 2, width - 1, width - 1);
    }
}

double mean(const float *image, int n) {
    double sum = 0.0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += image[i];
    return sum / n;
}

float largest(const float *image, int n) {
    float most = 0.0f;
#pragma omp parallel for simd reduction(max : most)
    for (int i = 0; i < n; i++)
        most = image[i] > most ? image[i] : most;
    return most;
}
