/* The command line, the clock, the input and the checksums, shared with the port. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void read_arguments(int argc, char **argv, int *steps, int *size) {
    if (argc != 3 || (*steps = atoi(argv[1])) < 1 || (*size = atoi(argv[2])) < 1 || *size > 32768) {
        fputs("usage: app STEPS SIZE, with SIZE from 1 to 32768\n", stderr);
        exit(1);
    }
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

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
