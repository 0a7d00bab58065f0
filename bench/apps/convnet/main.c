/* Classifies batches of colour images of 4 * SIZE by 4 * SIZE pixels, by two stages of convolution,
 * rectifier and pooling, and a dense layer.
 *
 * on a CPU: 8 8
 * small: 2 2
 */
#define _POSIX_C_SOURCE 199309L
#include "application.h"
#include "layers.h"

enum { LARGEST_SIZE = 128, BATCH = 16, COLOURS = 3, NARROW = 32, WIDE = 64, CLASSES = 10 };

static float *floats(int n) { return malloc(sizeof(float) * n); }

static float *random_array(int n, float spread) {
    static unsigned state = 41;
    float *v = floats(n);
    for (int i = 0; i < n; i++) {
        state = state * 1664525u + 1013904223u;
        v[i] = spread * ((state >> 8) / 8388608.0f - 1.0f);
    }
    return v;
}

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    int side = 4 * size, half = 2 * size, features = WIDE * size * size;
    float *images = random_array((BATCH + steps) * COLOURS * side * side, 1.0f);
    float *filters1 = random_array(NARROW * COLOURS * 9, 0.4f), *bias1 = random_array(NARROW, 0.1f);
    float *filters2 = random_array(WIDE * NARROW * 9, 0.1f), *bias2 = random_array(WIDE, 0.1f);
    float *weights = random_array(CLASSES * features, 1.0f / sqrtf(features)), *bias3 = random_array(CLASSES, 0.1f);
    float *maps1 = floats(BATCH * NARROW * side * side), *pooled1 = floats(BATCH * NARROW * half * half);
    float *maps2 = floats(BATCH * WIDE * half * half), *pooled2 = floats(BATCH * features);
    float *scores = floats(BATCH * CLASSES);

    double start = now(), total = 0.0;
    for (int step = 0; step < steps; step++) {
        convolve(maps1, images + step * COLOURS * side * side, filters1, bias1, BATCH, COLOURS, NARROW, side);
        rectify(maps1, BATCH * NARROW * side * side);
        pool(pooled1, maps1, BATCH * NARROW, side);
        convolve(maps2, pooled1, filters2, bias2, BATCH, NARROW, WIDE, half);
        rectify(maps2, BATCH * WIDE * half * half);
        pool(pooled2, maps2, BATCH * WIDE, half);
        dense(scores, pooled2, weights, bias3, BATCH, features, CLASSES);
        for (int i = 0; i < BATCH * CLASSES; i++)
            total += exp(scores[i]) * (1 + i % 13);
    }
    printf("f %.7g\nf %.7g\nseconds %.6f\n", total, exp(scores[BATCH * CLASSES - 1]), now() - start);
    return 0;
}
