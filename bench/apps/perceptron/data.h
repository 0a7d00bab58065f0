/* The input and the checksums, shared with the ports. */
#include "application.h"

enum { LARGEST_SIZE = 8192 };

enum { CLASSES = 20, BATCHES = 8, LAYERS = 3 };

typedef struct {
    int batch, width[LAYERS + 1]; /* layer k has width[k] inputs and width[k + 1] outputs */
    float rate;
    float *samples, *weights[LAYERS];
    int *labels;
} Task;

/* Uniform in [-1, 1). */
static float random_unit(void) {
    static unsigned state = 2024;
    state = state * 1664525u + 1013904223u;
    return (state >> 8) / 8388608.0f - 1.0f;
}

static float *random_array(int n, float scale) {
    float *v = (float *)malloc(sizeof(float) * n);
    for (int i = 0; i < n; i++)
        v[i] = random_unit() * scale;
    return v;
}

static Task make_task(int size) {
    int half = (size + 1) / 2, count = BATCHES * half;
    /* Wider layers need shorter steps, or training amplifies rounding. */
    float rate = 256.0f / (256 + size) / half;
    Task t = {half, {size, size, half, CLASSES}, rate, NULL, {NULL}, NULL};
    float *patterns = random_array(CLASSES * size, 1.0f);
    t.samples = random_array(count * size, 1.0f);
    t.labels = (int *)malloc(sizeof(int) * count);
    for (int s = 0; s < count; s++) {
        t.labels[s] = (int)((random_unit() + 1.0f) * 1000) % CLASSES;
        for (int f = 0; f < size; f++)
            t.samples[s * size + f] += patterns[t.labels[s] * size + f];
    }
    free(patterns);
    for (int k = 0; k < LAYERS; k++)
        t.weights[k] = random_array(t.width[k] * t.width[k + 1], sqrtf(3.0f / t.width[k]));
    return t;
}

/* The last step's loss and weight gradients: the weights move too little to show a wrong step. */
static void report(const Task *t, double loss, float *const *gradients, double seconds) {
    printf("f %.7g\n", loss / t->batch);
    for (int k = 0; k < LAYERS; k++) {
        double sum = 0.0;
        for (int i = 0; i < t->width[k] * t->width[k + 1]; i++)
            sum += fabsf(gradients[k][i]) * (1 + i % 13);
        printf("f %.7g\n", sum);
    }
    printf("seconds %.6f\n", seconds);
}
