#include <stdlib.h>
#include <string.h>
#include "cpu_port.h"
#include "layer.h"

void layer_init(Layer *l, int inputs, int outputs, int batch, float *weights,
                float (*activate)(float), float (*slope)(float)) {
    *l = (Layer){.inputs = inputs, .outputs = outputs, .weights = weights,
                 .activate = activate, .slope = slope};
    l->weight_grad = malloc(sizeof(float) * inputs * outputs);
    l->bias = calloc(outputs, sizeof(float));
    l->bias_grad = malloc(sizeof(float) * outputs);
    l->out = malloc(sizeof(float) * batch * outputs);
    l->delta = malloc(sizeof(float) * batch * outputs);
}

void layer_forward(Layer *l, const float *in, int batch) {
    product(CblasNoTrans, CblasTrans, batch, l->outputs, l->inputs, in, l->weights, 0.0f, l->out);
#pragma omp parallel for
    for (int s = 0; s < batch; s++)
        for (int o = 0; o < l->outputs; o++)
            l->out[s * l->outputs + o] = l->activate(l->out[s * l->outputs + o] + l->bias[o]);
}

void layer_backward(Layer *l, const float *in, float *in_delta, int batch) {
#pragma omp parallel for
    for (int i = 0; i < batch * l->outputs; i++)
        l->delta[i] *= l->slope(l->out[i]);
    memset(l->bias_grad, 0, sizeof(float) * l->outputs);
    for (int s = 0; s < batch; s++)
        cblas_saxpy(l->outputs, 1.0f, l->delta + s * l->outputs, 1, l->bias_grad, 1);
    product(CblasTrans, CblasNoTrans, l->outputs, l->inputs, batch, l->delta, in, 0.0f, l->weight_grad);
    if (in_delta)
        product(CblasNoTrans, CblasNoTrans, batch, l->inputs, l->outputs, l->delta, l->weights, 0.0f, in_delta);
}

void layer_update(Layer *l, float rate) {
    cblas_saxpy(l->inputs * l->outputs, -rate, l->weight_grad, 1, l->weights, 1);
    cblas_saxpy(l->outputs, -rate, l->bias_grad, 1, l->bias, 1);
}
