#include "app.h"

static app_activation app_activation_named(const char *name)
{
    if (strcmp(name, "relu") == 0)
        return APP_RELU;
    if (strcmp(name, "logistic") == 0)
        return APP_LOGISTIC;
    if (strcmp(name, "tanh") == 0)
        return APP_TANH;
    if (strcmp(name, "linear") != 0)
        fprintf(stderr, "warning: %s is no activation; taking linear\n", name);
    return APP_LINEAR;
}

static float app_activate(float x, app_activation activation)
{
    if (activation == APP_RELU)
        return x > 0 ? x : 0;
    if (activation == APP_LOGISTIC)
        return 1 / (1 + expf(-x));
    return activation == APP_TANH ? tanhf(x) : x;
}

static app_layer app_make_layer(app_settings *settings, int number, int inputs)
{
    char key[APP_LINE];
    app_layer layer;
    float scale = sqrtf(2.0f / inputs);
    int i;
    snprintf(key, sizeof key, "layer%d.outputs", number);
    layer.inputs = inputs;
    layer.outputs = (int)app_number(settings, key, 10);
    snprintf(key, sizeof key, "layer%d.activation", number);
    layer.activation = app_activation_named(app_text(settings, key, "relu"));
    layer.weights = app_allocate((size_t)inputs * layer.outputs, sizeof(float));
    layer.biases = app_allocate(layer.outputs, sizeof(float));
    layer.output = app_allocate(layer.outputs, sizeof(float));
    layer.delta = app_allocate(layer.outputs, sizeof(float));
    for (i = 0; i < inputs * layer.outputs; i++)
        layer.weights[i] = scale * (2.0f * rand() / RAND_MAX - 1);
    return layer;
}

app_model app_make_model(app_settings *settings, int inputs)
{
    app_model model = {0};
    int i;
    model.count = (int)app_number(settings, "model.layers", 2);
    model.rate = (float)app_number(settings, "model.rate", 0.01);
    model.decay = (float)app_number(settings, "model.decay", 0.0005);
    if (model.count < 1)
        app_fail("the model has no layer", NULL);
    model.layers = app_allocate(model.count, sizeof(app_layer));
    for (i = 0; i < model.count; i++) {
        model.layers[i] = app_make_layer(settings, i + 1, inputs);
        inputs = model.layers[i].outputs;
        fprintf(stderr, "%3d: %5d -> %5d\n", i + 1, model.layers[i].inputs, inputs);
    }
    return model;
}

void app_forward(app_layer *layer, const float *input)
{
    int i, j;
    for (i = 0; i < layer->outputs; i++) {
        float sum = layer->biases[i];
        for (j = 0; j < layer->inputs; j++)
            sum += layer->weights[i * layer->inputs + j] * input[j];
        layer->output[i] = app_activate(sum, layer->activation);
    }
}

float app_rate(const app_model *model, int warm_up, int total)
{
    float done = (float)model->seen / total;
    if (model->seen < warm_up)
        return model->rate * powf((float)model->seen / warm_up, 2);
    if (done > 0.9f)
        return model->rate * 0.01f;
    return model->rate * 0.5f * (1 + cosf(3.14159265f * done));
}

static int app_best(const float *scores, int count)
{
    int best = 0, i;
    for (i = 1; i < count; i++)
        if (scores[i] > scores[best])
            best = i;
    return best;
}

int app_write_layer(const app_layer *layer, FILE *file)
{
    size_t count = (size_t)layer->inputs * layer->outputs;
    int header[3];
    header[0] = layer->inputs;
    header[1] = layer->outputs;
    header[2] = layer->activation;
    if (fwrite(header, sizeof header, 1, file) != 1)
        return -1;
    if (fwrite(layer->biases, sizeof(float), layer->outputs, file) != (size_t)layer->outputs)
        return -1;
    return fwrite(layer->weights, sizeof(float), count, file) == count ? 0 : -1;
}

int app_classify(int argc, char **argv)
{
    app_settings settings;
    app_model model;
    app_image image, small;
    const float *values;
    int side, best, i;
    if (argc != 3) {
        fprintf(stderr, "usage: %s SETTINGS IMAGE\n", argv[0]);
        return 2;
    }
    if (app_read_settings(&settings, argv[1]) != 0)
        app_fail("cannot read the settings", argv[1]);
    side = (int)app_number(&settings, "model.side", 28);
    image = app_read_image(argv[2]);
    small = app_resize(&image, side, side);
    app_standardize(&small);
    model = app_make_model(&settings, side * side * small.channels);
    values = small.pixels;
    for (i = 0; i < model.count; i++) {
        app_forward(&model.layers[i], values);
        values = model.layers[i].output;
    }
    best = app_best(values, model.layers[model.count - 1].outputs);
    printf("%s: class %d, score %.3f\n", argv[2], best, values[best]);
    free(image.pixels);
    free(small.pixels);
    app_free_settings(&settings);
    return 0;
}
