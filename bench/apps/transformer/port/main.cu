/* The transformer block with weights and activations on the device. Nothing returns until the end.
 * The arrays are row-major, so cuBLAS sees each of them transposed. */
#include "port.h"
#include "../data.h"

static cublasHandle_t blas;
static const float one = 1.0f, zero = 0.0f;

/* A block a token. out may be in. */
__global__ void layernorm(float *out, const float *in, Norm norm, int C) {
    const float *x = in + blockIdx.x * C;
    float sum = 0.0f, squares = 0.0f;
    for (int c = threadIdx.x; c < C; c += THREADS)
        sum += x[c];
    float mean = reduce(sum, Sum()) / C;
    for (int c = threadIdx.x; c < C; c += THREADS)
        squares += (x[c] - mean) * (x[c] - mean);
    float scale = 1.0f / sqrtf(reduce(squares, Sum()) / C + 1e-5f);
    for (int c = threadIdx.x; c < C; c += THREADS)
        out[blockIdx.x * C + c] = (x[c] - mean) * scale * norm.gain[c] + norm.bias[c];
}

/* A block a row of scores. Later tokens get a weight of zero. */
__global__ void causal_softmax(float *att, int T) {
    float *row = att + blockIdx.x * T, largest = -INFINITY, total = 0.0f;
    int t = blockIdx.x % T;
    for (int s = threadIdx.x; s <= t; s += THREADS)
        largest = fmaxf(largest, row[s]);
    largest = reduce(largest, Max());
    for (int s = threadIdx.x; s <= t; s += THREADS)
        total += expf(row[s] - largest);
    total = reduce(total, Sum());
    for (int s = threadIdx.x; s < T; s += THREADS)
        row[s] = s <= t ? expf(row[s] - largest) / total : 0.0f;
}

__global__ void add_bias(float *out, Linear l, int N, bool gelu) {
    int i = THREAD_INDEX;
    if (i >= N * l.outputs)
        return;
    float x = out[i] + l.bias[i % l.outputs];
    out[i] = gelu ? 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x))) : x;
}

enum Finish { STORE, GELU, ADD_TO_OUT };

static void linear(float *out, const float *in, Linear l, int N, Finish finish) {
    CHECK(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, l.outputs, N, l.inputs, &one, l.weight,
                      l.inputs, in, l.inputs, finish == ADD_TO_OUT ? &one : &zero, out, l.outputs));
    launch(add_bias, blocks(N * l.outputs), out, l, N, finish == GELU);
}

/* One sequence, with its heads as a batch of products. */
static void attention(float *out, float *att, const float *qkv, int T, int C) {
    int D = C / HEADS;
    float scale = 1.0f / sqrtf((float)D);
    CHECK(cublasSgemmStridedBatched(blas, CUBLAS_OP_T, CUBLAS_OP_N, T, T, D, &scale,
                                    qkv + C, 3 * C, D, qkv, 3 * C, D, &zero, att, T, T * T, HEADS));
    launch(causal_softmax, HEADS * T, att, T);
    CHECK(cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, D, T, T, &one,
                                    qkv + 2 * C, 3 * C, D, att, T, T * T, &zero, out, C, D, HEADS));
}

static Norm to_device(Norm n, int C) { return {upload(n.gain, C), upload(n.bias, C)}; }

static Linear to_device(Linear l) {
    return {l.inputs, l.outputs, upload(l.weight, l.inputs * l.outputs), upload(l.bias, l.outputs)};
}

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    int C = HEADS * size, T = C, N = SEQUENCES * T;
    Block h = make_block(C);
    float *tokens = random_array(N * C, 0.0f, 1.7f);

    double start = now();
    CHECK(cublasCreate(&blas));
    Block w = {to_device(h.before_attention, C), to_device(h.before_mlp, C), to_device(h.last, C),
               to_device(h.qkv), to_device(h.project), to_device(h.expand), to_device(h.contract)};
    float *x = upload(tokens, N * C), *normed = allocate<float>(N * C);
    float *qkv = allocate<float>(N * 3 * C), *att = allocate<float>(HEADS * T * T);
    float *mixed = allocate<float>(N * C), *hidden = allocate<float>(N * 4 * C);
    for (int step = 0; step < steps; step++) {
        launch(layernorm, N, normed, x, w.before_attention, C);
        linear(qkv, normed, w.qkv, N, STORE);
        for (int b = 0; b < SEQUENCES; b++)
            attention(mixed + b * T * C, att, qkv + b * T * 3 * C, T, C);
        linear(x, mixed, w.project, N, ADD_TO_OUT);

        launch(layernorm, N, normed, x, w.before_mlp, C);
        linear(hidden, normed, w.expand, N, GELU);
        linear(x, hidden, w.contract, N, ADD_TO_OUT);

        launch(layernorm, N, x, x, w.last, C);
    }
    download(tokens, x, N * C);
    report(tokens, N, C, now() - start);
    return 0;
}
