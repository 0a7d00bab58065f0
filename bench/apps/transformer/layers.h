#ifndef LAYERS_H
#define LAYERS_H

/* Activations are B sequences of T tokens of C channels; N counts tokens or elements. */
void layernorm(float *out, const float *in, const float *gain, const float *bias, int N, int C);
/* weight has one row of C for each of the OC outputs. */
void matmul(float *out, const float *in, const float *weight, const float *bias, int N, int C, int OC);
/* A token of qkv holds its query, key and value. att is B x H x T x T, for H heads. */
void attention(float *out, float *att, const float *qkv, int B, int T, int C, int H);
void gelu(float *out, const float *in, int N);
void residual(float *out, const float *a, const float *b, int N);

#endif
