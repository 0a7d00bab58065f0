/* Training with the samples and the network on the device. Only the loss returns each step. */
#include "port.h"
#include "../data.h"

/* The arrays are row-major, so cuBLAS sees each of them transposed. */
struct Layer {
    int inputs, outputs;
    bool logistic; /* or else softsign */
    float *weights, *bias, *weight_grad, *out, *delta;
};

static cublasHandle_t blas;
static const float one = 1.0f, zero = 0.0f;

__global__ void activate(Layer l, int batch) {
    int i = THREAD_INDEX;
    if (i >= batch * l.outputs)
        return;
    float z = l.out[i] + l.bias[i % l.outputs];
    l.out[i] = l.logistic ? 1.0f / (1.0f + expf(-z)) : z / (1.0f + fabsf(z));
}

__global__ void apply_slope(Layer l, int batch) {
    int i = THREAD_INDEX;
    if (i >= batch * l.outputs)
        return;
    float y = l.out[i];
    l.delta[i] *= l.logistic ? y * (1.0f - y) : (1.0f - fabsf(y)) * (1.0f - fabsf(y));
}

__global__ void compare(Layer l, int batch, const int *labels) {
    int i = THREAD_INDEX;
    if (i < batch * CLASSES)
        l.delta[i] = l.out[i] - (i % CLASSES == labels[i / CLASSES]);
}

__global__ void fill(int n, float value, float *v) {
    if (THREAD_INDEX < n)
        v[THREAD_INDEX] = value;
}

static void forward(Layer l, const float *in, int batch) {
    CHECK(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, l.outputs, batch, l.inputs, &one,
                      l.weights, l.inputs, in, l.inputs, &zero, l.out, l.outputs));
    launch(activate, blocks(batch * l.outputs), l, batch);
}

/* in_delta is NULL for the first layer. */
static void backward(Layer l, const float *in, float *in_delta, int batch) {
    launch(apply_slope, blocks(batch * l.outputs), l, batch);
    CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, l.inputs, l.outputs, batch, &one,
                      in, l.inputs, l.delta, l.outputs, &zero, l.weight_grad, l.inputs));
    if (in_delta)
        CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, l.inputs, batch, l.outputs, &one,
                          l.weights, l.inputs, l.delta, l.outputs, &zero, in_delta, l.inputs));
}

/* The bias's gradient is the product of delta and a vector of ones. */
static void update(Layer l, float rate, const float *ones, int batch) {
    float down = -rate;
    CHECK(cublasSaxpy(blas, l.inputs * l.outputs, &down, l.weight_grad, 1, l.weights, 1));
    CHECK(cublasSgemv(blas, CUBLAS_OP_N, l.outputs, batch, &down, l.delta, l.outputs,
                      ones, 1, &one, l.bias, 1));
}

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    Task t = make_task(size);
    int batch = t.batch;

    double start = now();
    CHECK(cublasCreate(&blas));
    float *samples = upload(t.samples, BATCHES * batch * size), *ones = allocate<float>(batch);
    int *labels = upload(t.labels, BATCHES * batch);
    launch(fill, blocks(batch), batch, 1.0f, ones);
    Layer net[LAYERS], &last = net[LAYERS - 1];
    for (int k = 0; k < LAYERS; k++) {
        int inputs = t.width[k], outputs = t.width[k + 1];
        net[k] = {inputs, outputs, k == LAYERS - 1, upload(t.weights[k], inputs * outputs),
                  zeros<float>(outputs), allocate<float>(inputs * outputs),
                  allocate<float>(batch * outputs), allocate<float>(batch * outputs)};
    }
    float loss = 0.0f, *gradients[LAYERS];
    for (int step = 0; step < steps; step++) {
        int first = step % BATCHES * batch;
        const float *x = samples + first * size;
        for (int k = 0; k < LAYERS; k++)
            forward(net[k], k ? net[k - 1].out : x, batch);
        launch(compare, blocks(batch * CLASSES), last, batch, labels + first);
        CHECK(cublasSdot(blas, batch * CLASSES, last.delta, 1, last.delta, 1, &loss));
        for (int k = LAYERS - 1; k >= 0; k--)
            backward(net[k], k ? net[k - 1].out : x, k ? net[k - 1].delta : NULL, batch);
        for (int k = 0; k < LAYERS; k++)
            update(net[k], t.rate, ones, batch);
    }
    for (int k = 0; k < LAYERS; k++) {
        int count = net[k].inputs * net[k].outputs;
        gradients[k] = (float *)malloc(sizeof(float) * count);
        download(gradients[k], net[k].weight_grad, count);
    }
    report(&t, loss, gradients, now() - start);
    return 0;
}
