#include <math.h>
#include <string.h>
#include "cpu_port.h"
#include "layers.h"

void layernorm(float *out, const float *in, const float *gain, const float *bias, int N, int C) {
#pragma omp parallel for
    for (int n = 0; n < N; n++) {
        const float *x = in + n * C;
        float mean = 0.0f, variance = 0.0f;
#pragma omp simd reduction(+ : mean)
        for (int c = 0; c < C; c++)
            mean += x[c];
        mean /= C;
#pragma omp simd reduction(+ : variance)
        for (int c = 0; c < C; c++)
            variance += (x[c] - mean) * (x[c] - mean);
        float scale = 1.0f / sqrtf(variance / C + 1e-5f);
        for (int c = 0; c < C; c++)
            out[n * C + c] = (x[c] - mean) * scale * gain[c] + bias[c];
    }
}

void matmul(float *out, const float *in, const float *weight, const float *bias, int N, int C, int OC) {
#pragma omp parallel for
    for (int n = 0; n < N; n++)
        memcpy(out + n * OC, bias, sizeof(float) * OC);
    product(CblasNoTrans, CblasTrans, N, OC, C, in, weight, 1.0f, out);
}

/* Of the first `count` scores; the later tokens get no weight. */
static void softmax(float *row, int count, int T) {
    float largest = -INFINITY, total = 0.0f;
    for (int s = 0; s < count; s++)
        largest = row[s] > largest ? row[s] : largest;
    for (int s = 0; s < count; s++)
        total += row[s] = expf(row[s] - largest);
    for (int s = 0; s < count; s++)
        row[s] /= total;
    memset(row + count, 0, sizeof(float) * (T - count));
}

void attention(float *out, float *att, const float *qkv, int B, int T, int C, int H) {
    int D = C / H;
#pragma omp parallel for collapse(2)
    for (int b = 0; b < B; b++)
        for (int h = 0; h < H; h++) {
            const float *query = qkv + b * T * 3 * C + h * D, *key = query + C, *value = key + C;
            float *scores = att + (b * H + h) * T * T;
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, T, T, D, 1.0f / sqrtf(D),
                        query, 3 * C, key, 3 * C, 0.0f, scores, T);
            for (int t = 0; t < T; t++)
                softmax(scores + t * T, t + 1, T);
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, T, D, T, 1.0f,
                        scores, T, value, 3 * C, 0.0f, out + b * T * C + h * D, C);
        }
}

void gelu(float *out, const float *in, int N) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        float x = in[i];
        out[i] = 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
    }
}

void residual(float *out, const float *a, const float *b, int N) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        out[i] = a[i] + b[i];
}
