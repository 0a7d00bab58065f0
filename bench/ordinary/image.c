#include "app.h"

typedef struct {
    float left, top, right, bottom;
} app_box;

static app_image app_make_image(int width, int height, int channels)
{
    app_image image;
    if (width <= 0 || height <= 0 || channels <= 0)
        app_fail("an image is empty", NULL);
    image.width = width;
    image.height = height;
    image.channels = channels;
    image.pixels = app_allocate((size_t)width * height * channels, sizeof(float));
    return image;
}

static float app_pixel(const app_image *image, int x, int y, int channel)
{
    if (x < 0)
        x = 0;
    if (x >= image->width)
        x = image->width - 1;
    if (y < 0)
        y = 0;
    if (y >= image->height)
        y = image->height - 1;
    return APP_AT(image, x, y, channel);
}

app_image app_read_image(const char *path)
{
    char kind[3] = "";
    int width, height, most, channels, i;
    size_t count;
    unsigned char *bytes;
    app_image image;
    FILE *file = fopen(path, "rb");
    if (!file)
        app_fail("cannot open", path);
    if (fscanf(file, "%2s %d %d %d", kind, &width, &height, &most) != 4 || most > 255)
        app_fail("not an 8-bit portable image", path);
    fgetc(file);
    channels = strcmp(kind, "P6") == 0 ? 3 : 1;
    image = app_make_image(width, height, channels);
    count = (size_t)width * height * channels;
    bytes = app_allocate(count, 1);
    if (fread(bytes, 1, count, file) != count)
        app_fail("the image is cut short", path);
    for (i = 0; i < width * height * channels; i++)
        image.pixels[i % channels * width * height + i / channels] = bytes[i] / (float)most;
    free(bytes);
    fclose(file);
    return image;
}

app_image app_resize(const app_image *image, int width, int height)
{
    app_image result = app_make_image(width, height, image->channels);
    float across = (float)image->width / width, down = (float)image->height / height;
    int x, y, c;
    for (c = 0; c < image->channels; c++)
        for (y = 0; y < height; y++)
            for (x = 0; x < width; x++) {
                int column = (int)(x * across), row = (int)(y * down);
                float part = x * across - column;
                APP_AT(&result, x, y, c) = (1 - part) * app_pixel(image, column, row, c) +
                                           part * app_pixel(image, column + 1, row, c);
            }
    return result;
}

void app_standardize(app_image *image)
{
    int count = image->width * image->height * image->channels, i;
    float mean = 0, variance = 0;
    for (i = 0; i < count; i++)
        mean += image->pixels[i];
    mean /= count;
    for (i = 0; i < count; i++)
        variance += (image->pixels[i] - mean) * (image->pixels[i] - mean);
    variance = variance / count + 1e-6f;
    for (i = 0; i < count; i++)
        image->pixels[i] = (image->pixels[i] - mean) / sqrtf(variance);
}

void app_to_hue(float red, float green, float blue, float *hue, float *saturation, float *value)
{
    float most = fmaxf(red, fmaxf(green, blue)), least = fminf(red, fminf(green, blue));
    float range = most - least;
    *value = most;
    *saturation = most > 0 ? range / most : 0;
    if (range == 0)
        *hue = 0;
    else if (most == red)
        *hue = (green - blue) / range;
    else if (most == green)
        *hue = 2 + (blue - red) / range;
    else
        *hue = 4 + (red - green) / range;
    if (*hue < 0)
        *hue += 6;
    *hue /= 6;
}

static float app_area(app_box box)
{
    if (box.right <= box.left || box.bottom <= box.top)
        return 0;
    return (box.right - box.left) * (box.bottom - box.top);
}

float app_overlap(app_box one, app_box other)
{
    app_box both;
    float shared;
    both.left = one.left > other.left ? one.left : other.left;
    both.top = one.top > other.top ? one.top : other.top;
    both.right = one.right < other.right ? one.right : other.right;
    both.bottom = one.bottom < other.bottom ? one.bottom : other.bottom;
    shared = app_area(both);
    return shared > 0 ? shared / (app_area(one) + app_area(other) - shared) : 0;
}

int app_first_overlapping(const app_box *boxes, int count, app_box box, float threshold)
{
    int i;
    for (i = 0; i < count; i++)
        if (app_overlap(boxes[i], box) > threshold)
            break;
    return i < count ? i : -1;
}
