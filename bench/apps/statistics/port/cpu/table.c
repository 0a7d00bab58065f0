#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "cpu_port.h"
#include "table.h"

void column_moments(double *mean, double *deviation, const double *data, int rows, int columns) {
    memset(mean, 0, columns * sizeof *mean);
    memset(deviation, 0, columns * sizeof *deviation);
#pragma omp parallel for reduction(+ : mean[:columns])
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            mean[j] += data[i * columns + j];
    for (int j = 0; j < columns; j++)
        mean[j] /= rows;
#pragma omp parallel for reduction(+ : deviation[:columns])
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            deviation[j] += (data[i * columns + j] - mean[j]) * (data[i * columns + j] - mean[j]);
    for (int j = 0; j < columns; j++)
        deviation[j] = sqrt(deviation[j] / (rows - 1));
}

/* Each thread centres blocks of rows, and adds their products to a triangle of its own. */
void correlate(double *out, const double *data, const double *mean, const double *deviation, int rows, int columns) {
    enum { BLOCK = 200 };
    memset(out, 0, sizeof(double) * columns * columns);
#pragma omp parallel
    {
        double *sums = calloc((size_t)(columns + BLOCK) * columns, sizeof *sums), *centred = sums + columns * columns;
#pragma omp for nowait
        for (int first = 0; first < rows; first += BLOCK) {
            int count = rows - first < BLOCK ? rows - first : BLOCK;
            for (int i = 0; i < count; i++)
                for (int j = 0; j < columns; j++)
                    centred[i * columns + j] = data[(first + i) * columns + j] - mean[j];
            cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, columns, count, 1.0, centred, columns, 1.0, sums, columns);
        }
#pragma omp critical
        cblas_daxpy(columns * columns, 1.0, sums, 1, out, 1);
        free(sums);
    }
    for (int a = 0; a < columns; a++)
        for (int b = a; b < columns; b++)
            out[b * columns + a] = out[a * columns + b] /= (rows - 1) * deviation[a] * deviation[b];
}

void kernel_density(double *density, const double *values, int n, double bandwidth) {
    double factor = -0.5 / (bandwidth * bandwidth);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double sum = 0.0;
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < n; j++)
            sum += vector_exp(factor * (values[i] - values[j]) * (values[i] - values[j]));
        density[i] = sum / (n * bandwidth * 2.5066282746310002);
    }
}
