/* Trains a three-layer perceptron on noisy class patterns with mini-batch gradient descent.
 * It has SIZE features, hidden layers of SIZE and SIZE / 2 units, and batches of SIZE / 2 samples.
 *
 * on a CPU: 8 512
 * on a GPU: 50 2048
 * small: 10 24
 */
#define _POSIX_C_SOURCE 199309L
#include "data.h"
#include "layer.h"

static float softsign(float z) { return z / (1.0f + fabsf(z)); }
static float softsign_slope(float y) { return (1.0f - fabsf(y)) * (1.0f - fabsf(y)); }
static float logistic(float z) { return 1.0f / (1.0f + expf(-z)); }
static float logistic_slope(float y) { return y * (1.0f - y); }

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    Task t = make_task(size);
    int batch = t.batch;
    Layer net[LAYERS], *last = &net[LAYERS - 1];
    layer_init(&net[0], t.width[0], t.width[1], batch, t.weights[0], softsign, softsign_slope);
    layer_init(&net[1], t.width[1], t.width[2], batch, t.weights[1], softsign, softsign_slope);
    layer_init(&net[2], t.width[2], t.width[3], batch, t.weights[2], logistic, logistic_slope);

    double start = now(), loss = 0.0;
    for (int step = 0; step < steps; step++) {
        int first = step % BATCHES * batch;
        const float *x = t.samples + first * size;
        for (int k = 0; k < LAYERS; k++)
            layer_forward(&net[k], k ? net[k - 1].out : x, batch);
        loss = 0.0;
        for (int s = 0; s < batch; s++)
            for (int c = 0; c < CLASSES; c++) {
                float err = last->out[s * CLASSES + c] - (c == t.labels[first + s]);
                last->delta[s * CLASSES + c] = err;
                loss += err * err;
            }
        for (int k = LAYERS - 1; k >= 0; k--)
            layer_backward(&net[k], k ? net[k - 1].out : x, k ? net[k - 1].delta : NULL, batch);
        for (int k = 0; k < LAYERS; k++)
            layer_update(&net[k], t.rate);
    }
    float *gradients[LAYERS] = {net[0].weight_grad, net[1].weight_grad, net[2].weight_grad};
    report(&t, loss, gradients, now() - start);
    return 0;
}
