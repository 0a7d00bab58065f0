#include <math.h>
#include "table.h"

void column_moments(double *mean, double *deviation, const double *data, int rows, int columns) {
    for (int j = 0; j < columns; j++) {
        mean[j] = 0.0;
        for (int i = 0; i < rows; i++)
            mean[j] += data[i * columns + j];
        mean[j] /= rows;
    }
    for (int j = 0; j < columns; j++) {
        double squares = 0.0;
        for (int i = 0; i < rows; i++) {
            double d = data[i * columns + j] - mean[j];
            squares += d * d;
        }
        deviation[j] = sqrt(squares / (rows - 1));
    }
}

void correlate(double *out, const double *data, const double *mean, const double *deviation, int rows, int columns) {
    for (int a = 0; a < columns; a++)
        for (int b = a; b < columns; b++) {
            double sum = 0.0;
            for (int i = 0; i < rows; i++)
                sum += (data[i * columns + a] - mean[a]) * (data[i * columns + b] - mean[b]);
            out[a * columns + b] = sum / ((rows - 1) * deviation[a] * deviation[b]);
            out[b * columns + a] = out[a * columns + b];
        }
}

void kernel_density(double *density, const double *values, int n, double bandwidth) {
    for (int i = 0; i < n; i++) {
        double sum = 0.0;
        for (int j = 0; j < n; j++) {
            double z = (values[i] - values[j]) / bandwidth;
            sum += exp(-0.5 * z * z);
        }
        density[i] = sum / (n * bandwidth * 2.5066282746310002);
    }
}
