/* Finds the edges in frames of 4 * SIZE by 3 * SIZE pixels: it evens out the contrast, blurs, and
 * takes the size of the gradient.
 *
 * on a CPU: 60 320
 * small: 3 5
 */
#define _POSIX_C_SOURCE 199309L
#include "application.h"
#include "filters.h"

enum { LARGEST_SIZE = 4096, PAN = 64 };

/* Dim, noisy tiles. A frame is a window that moves down this scene. */
static unsigned char *make_scene(int width, int height) {
    unsigned char *scene = malloc((size_t)width * height);
    unsigned seed = 3;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            seed = seed * 1664525u + 1013904223u;
            scene[y * width + x] = 40 + (x / 37 + y / 23) % 5 * 20 + (seed >> 27);
        }
    return scene;
}

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    int width = 4 * size, height = 3 * size, n = width * height;
    unsigned char *scene = make_scene(width, height + PAN);
    float *even = malloc(n * sizeof *even), *rows = malloc(n * sizeof *rows);
    float *smooth = malloc(n * sizeof *smooth), *edges = malloc(n * sizeof *edges);
    float weights[2 * RADIUS + 1];
    gaussian(weights, 1.4f);

    double start = now(), strength = 0.0, peaks = 0.0;
    for (int step = 0; step < steps; step++) {
        equalize(even, scene + step % PAN * width, n);
        blur(smooth, rows, even, weights, width, height);
        gradient(edges, smooth, width, height);
        strength += mean(edges, n);
        peaks += largest(edges, n);
    }
    double seconds = now() - start, border = 0.0;
    for (int y = 0; y < height; y++)
        border += edges[y * width] + 2 * edges[y * width + width - 1];
    for (int x = 0; x < width; x++)
        border += 3 * edges[x] + 4 * edges[n - 1 - x];
    printf("f %.7g\nf %.7g\nf %.7g\nseconds %.6f\n", strength, peaks, border, seconds);
    return 0;
}
