/* Describes tables of 10 * SIZE samples of SIZE features: each feature's mean and deviation, their
 * correlations, and the density of the first feature by Gaussian kernels.
 *
 * on a CPU: 3 320
 * small: 2 7
 */
#define _POSIX_C_SOURCE 199309L
#include "application.h"
#include "table.h"

enum { LARGEST_SIZE = 8192 };

/* Each feature depends on the one before it. */
static double *make_samples(int rows, int columns) {
    double *data = malloc(sizeof(double) * rows * columns);
    unsigned seed = 29;
    for (int i = 0; i < rows; i++) {
        double drift = 0.0;
        for (int j = 0; j < columns; j++) {
            seed = seed * 1664525u + 1013904223u;
            drift = 0.8 * drift + (seed >> 8) / 16777216.0 - 0.5;
            data[i * columns + j] = j % 5 + drift;
        }
    }
    return data;
}

static double fingerprint(const double *v, int n) {
    double sum = 0.0;
    for (int i = 0; i < n; i++)
        sum += fabs(v[i]) * (1 + i % 13);
    return sum;
}

int main(int argc, char **argv) {
    int steps, columns;
    read_arguments(argc, argv, &steps, &columns, LARGEST_SIZE);
    int rows = 10 * columns;
    double *samples = make_samples(rows + steps, columns);
    double *mean = malloc(columns * sizeof *mean), *deviation = malloc(columns * sizeof *deviation);
    double *correlation = malloc(sizeof(double) * columns * columns);
    double *first = malloc(rows * sizeof *first), *density = malloc(rows * sizeof *density);

    double start = now(), moments = 0.0, correlations = 0.0, densities = 0.0;
    for (int step = 0; step < steps; step++) {
        const double *window = samples + step * columns;
        column_moments(mean, deviation, window, rows, columns);
        correlate(correlation, window, mean, deviation, rows, columns);
        for (int i = 0; i < rows; i++)
            first[i] = window[i * columns];
        kernel_density(density, first, rows, 1.06 * deviation[0] * pow(rows, -0.2));
        moments += fingerprint(mean, columns) + fingerprint(deviation, columns);
        correlations += fingerprint(correlation, columns * columns);
        densities += fingerprint(density, rows);
    }
    printf("d %.14g\nd %.14g\nd %.14g\nseconds %.6f\n", moments, correlations, densities, now() - start);
    return 0;
}
