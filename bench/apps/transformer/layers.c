#include <math.h>
#include "layers.h"

void layernorm(float *out, const float *in, const float *gain, const float *bias, int N, int C) {
    for (int n = 0; n < N; n++) {
        const float *x = in + n * C;
        float mean = 0.0f, variance = 0.0f;
        for (int c = 0; c < C; c++)
            mean += x[c];
        mean /= C;
        for (int c = 0; c < C; c++)
            variance += (x[c] - mean) * (x[c] - mean);
        float scale = 1.0f / sqrtf(variance / C + 1e-5f);
        for (int c = 0; c < C; c++)
            out[n * C + c] = (x[c] - mean) * scale * gain[c] + bias[c];
    }
}

void matmul(float *out, const float *in, const float *weight, const float *bias, int N, int C, int OC) {
    for (int n = 0; n < N; n++)
        for (int o = 0; o < OC; o++) {
            float sum = bias[o];
            for (int c = 0; c < C; c++)
                sum += in[n * C + c] * weight[o * C + c];
            out[n * OC + o] = sum;
        }
}

void attention(float *out, float *att, const float *qkv, int B, int T, int C, int H) {
    int D = C / H;
    float scale = 1.0f / sqrtf(D);
    for (int b = 0; b < B; b++)
        for (int t = 0; t < T; t++)
            for (int h = 0; h < H; h++) {
                const float *query = qkv + (b * T + t) * 3 * C + h * D;
                float *row = att + ((b * H + h) * T + t) * T;
                float *mixed = out + (b * T + t) * C + h * D;

                float largest = -INFINITY;
                for (int s = 0; s <= t; s++) {
                    const float *key = qkv + (b * T + s) * 3 * C + C + h * D;
                    float score = 0.0f;
                    for (int d = 0; d < D; d++)
                        score += query[d] * key[d];
                    row[s] = score * scale;
                    if (row[s] > largest)
                        largest = row[s];
                }

                float total = 0.0f;
                for (int s = 0; s <= t; s++) {
                    row[s] = expf(row[s] - largest);
                    total += row[s];
                }
                for (int s = 0; s <= t; s++)
                    row[s] /= total;

                for (int d = 0; d < D; d++)
                    mixed[d] = 0.0f;
                for (int s = 0; s <= t; s++) {
                    const float *value = qkv + (b * T + s) * 3 * C + 2 * C + h * D;
                    for (int d = 0; d < D; d++)
                        mixed[d] += row[s] * value[d];
                }
            }
}

void gelu(float *out, const float *in, int N) {
    for (int i = 0; i < N; i++) {
        float x = in[i];
        out[i] = 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
    }
}

void residual(float *out, const float *a, const float *b, int N) {
    for (int i = 0; i < N; i++)
        out[i] = a[i] + b[i];
}
