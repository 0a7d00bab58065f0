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
    int counts[256] = {0};
    for (int i = 0; i < n; i++)
        counts[in[i]]++;
    float level[256];
    int below = 0;
    for (int grey = 0; grey < 256; grey++) {
        below += counts[grey];
        level[grey] = (float)below / n;
    }
    for (int i = 0; i < n; i++)
        out[i] = level[in[i]];
}

void blur(float *out, float *rows, const float *in, const float *weights, int width, int height) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0.0f;
            for (int k = -RADIUS; k <= RADIUS; k++)
                sum += weights[k + RADIUS] * in[y * width + clamp(x + k, width)];
            rows[y * width + x] = sum;
        }
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0.0f;
            for (int k = -RADIUS; k <= RADIUS; k++)
                sum += weights[k + RADIUS] * rows[clamp(y + k, height) * width + x];
            out[y * width + x] = sum;
        }
}

void gradient(float *out, const float *in, int width, int height) {
    for (int y = 0; y < height; y++) {
        int up = clamp(y - 1, height) * width, here = y * width, down = clamp(y + 1, height) * width;
        for (int x = 0; x < width; x++) {
            int left = clamp(x - 1, width), right = clamp(x + 1, width);
            float gx = in[up + right] - in[up + left] + 2 * (in[here + right] - in[here + left])
                     + in[down + right] - in[down + left];
            float gy = in[down + left] - in[up + left] + 2 * (in[down + x] - in[up + x])
                     + in[down + right] - in[up + right];
            out[here + x] = fabsf(gx) + fabsf(gy);
        }
    }
}

double mean(const float *image, int n) {
    double sum = 0.0;
    for (int i = 0; i < n; i++)
        sum += image[i];
    return sum / n;
}

float largest(const float *image, int n) {
    float most = 0.0f;
    for (int i = 0; i < n; i++)
        if (image[i] > most)
            most = image[i];
    return most;
}
