/* A small image classifier, which stands for ordinary code in bench/scaling.py. */

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APP_BUCKETS 64
#define APP_LINE 256
#define APP_AT(image, x, y, c) ((image)->pixels[((c) * (image)->height + (y)) * (image)->width + (x)])

typedef struct app_option {
    char *key, *value;
    int used;
    struct app_option *next;
} app_option;

typedef struct {
    app_option *buckets[APP_BUCKETS];
    int count;
} app_settings;

typedef struct {
    int width, height, channels;
    float *pixels;
} app_image;

typedef enum { APP_LINEAR, APP_RELU, APP_LOGISTIC, APP_TANH } app_activation;

typedef struct {
    int inputs, outputs;
    app_activation activation;
    float *weights, *biases, *output, *delta;
} app_layer;

typedef struct {
    int count, seen;
    float rate, decay;
    app_layer *layers;
} app_model;

void app_fail(const char *what, const char *detail);
void *app_allocate(size_t count, size_t size);
int app_read_settings(app_settings *settings, const char *path);
const char *app_text(app_settings *settings, const char *key, const char *fallback);
double app_number(app_settings *settings, const char *key, double fallback);
void app_free_settings(app_settings *settings);

app_image app_read_image(const char *path);
app_image app_resize(const app_image *image, int width, int height);
void app_standardize(app_image *image);
