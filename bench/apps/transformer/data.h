/* The input and the checksums, shared with the ports. */
#include "application.h"

enum { LARGEST_SIZE = 256 };

enum { SEQUENCES = 2, HEADS = 16 };

typedef struct { float *gain, *bias; } Norm;
typedef struct { int inputs, outputs; float *weight, *bias; } Linear;
typedef struct {
    Norm before_attention, before_mlp, last;
    Linear qkv, project, expand, contract;
} Block;

/* Uniform within `spread` of `centre`. */
static float *random_array(int n, float centre, float spread) {
    static unsigned state = 5;
    float *v = (float *)malloc(sizeof(float) * n);
    for (int i = 0; i < n; i++) {
        state = state * 1664525u + 1013904223u;
        v[i] = centre + spread * ((state >> 8) / 8388608.0f - 1.0f);
    }
    return v;
}

static Norm make_norm(int C) {
    Norm n;
    n.gain = random_array(C, 1.0f, 0.02f);
    n.bias = random_array(C, 0.0f, 0.02f);
    return n;
}

/* Outputs are about `gain` times as large as inputs. */
static Linear make_linear(int inputs, int outputs, float gain) {
    Linear l = {inputs, outputs, NULL, NULL};
    l.weight = random_array(inputs * outputs, 0.0f, gain * sqrtf(3.0f / inputs));
    l.bias = random_array(outputs, 0.0f, 0.02f);
    return l;
}

/* Both branches add little, so that repeating the block does not amplify rounding. */
static Block make_block(int C) {
    Block b;
    b.before_attention = make_norm(C);
    b.before_mlp = make_norm(C);
    b.last = make_norm(C);
    b.qkv = make_linear(C, 3 * C, 1.0f);
    b.project = make_linear(C, C, 0.2f);
    b.expand = make_linear(C, 4 * C, 1.0f);
    b.contract = make_linear(4 * C, C, 0.2f);
    return b;
}

static double fingerprint(const float *v, int n) {
    double sum = 0.0;
    for (int i = 0; i < n; i++)
        sum += exp(v[i]) * (1 + i % 13);
    return sum;
}

/* Sums over many normalized values hardly vary, so two checksums take only a few channels. */
static void report(const float *x, int N, int C, double seconds) {
    printf("f %.7g\n", fingerprint(x, N * C));
    printf("f %.7g\n", fingerprint(x + N / 3 * C, 8));
    printf("f %.7g\n", fingerprint(x + N * C - 8, 8));
    printf("seconds %.6f\n", seconds);
}
