/* Passes two sequences through one transformer block again and again, each output the next input.
 * There are 16 heads of SIZE channels, and a sequence has 16 * SIZE tokens.
 *
 * on a CPU: 3 16
 * on a GPU: 16 64
 * small: 2 2
 */
#define _POSIX_C_SOURCE 199309L
#include "data.h"
#include "layers.h"

static float *floats(int n) { return malloc(sizeof(float) * n); }

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    int C = HEADS * size, T = C, N = SEQUENCES * T;
    Block w = make_block(C);
    float *x = random_array(N * C, 0.0f, 1.7f);
    float *normed = floats(N * C), *qkv = floats(N * 3 * C), *att = floats(N * HEADS * T);
    float *mixed = floats(N * C), *branch = floats(N * C), *middle = floats(N * C);
    float *hidden = floats(N * 4 * C), *activated = floats(N * 4 * C), *out = floats(N * C);

    double start = now();
    for (int step = 0; step < steps; step++) {
        layernorm(normed, x, w.before_attention.gain, w.before_attention.bias, N, C);
        matmul(qkv, normed, w.qkv.weight, w.qkv.bias, N, C, 3 * C);
        attention(mixed, att, qkv, SEQUENCES, T, C, HEADS);
        matmul(branch, mixed, w.project.weight, w.project.bias, N, C, C);
        residual(middle, x, branch, N * C);

        layernorm(normed, middle, w.before_mlp.gain, w.before_mlp.bias, N, C);
        matmul(hidden, normed, w.expand.weight, w.expand.bias, N, C, 4 * C);
        gelu(activated, hidden, N * 4 * C);
        matmul(branch, activated, w.contract.weight, w.contract.bias, N, 4 * C, C);
        residual(out, middle, branch, N * C);

        layernorm(x, out, w.last.gain, w.last.bias, N, C); /* keeps the values bounded */
    }
    report(x, N, C, now() - start);
    return 0;
}
