/* The input and the checksums, shared with the ports. */
#include "application.h"

enum { LARGEST_SIZE = 32768 };

/* Cold but for its top edge. */
static double *cold_plate(int n) {
    double *plate = (double *)calloc((size_t)n * n, sizeof *plate);
    for (int j = 0; j < n; j++)
        plate[j] = 1.0;
    return plate;
}

static double *speckled_plate(int n) {
    double *plate = cold_plate(n);
    unsigned seed = 11;
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            seed = seed * 1664525u + 1013904223u;
            plate[i * n + j] = (seed >> 8) / 16777216.0;
        }
    return plate;
}

static void report(int n, const double *plate, double residuals, double seconds) {
    double weighted = 0.0;
    for (int i = 0; i < n * n; i++)
        weighted += plate[i] * plate[i] * (1 + i % 17);
    printf("d %.14g\nd %.14g\nd %.14g\n", residuals, weighted, plate[n / 2 * n + n / 3]);
    printf("seconds %.6f\n", seconds);
}
