/* Each array is no larger than the part that its loop uses, so a device may copy no more. */
#include "support.h"
#include <stdlib.h>

void smooth(int height, int width, const float *in, float *out) {
    // expect: guarded parallel_loop
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int left = x - 1, below = y + 1 == height ? 0 : y + 1;
            if (left < 0) left = 0;
            out[y * width + x] = in[below * width + left] - in[y * width + left];
        }
}

void multiply(int n, const int *start, const int *column, const double *value, const double *x, double *y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

void scale_rows(int n, const int *start, const double *by, double *value) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++)
        for (int k = start[i]; k < start[i + 1]; k++) value[k] *= by[i];
}

void eliminate(int n, int pivot, double *a) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        if (i == pivot) continue;
        double share = a[i * n + pivot];
        for (int j = 0; j < n; j++) a[i * n + j] -= share * a[pivot * n + j];
    }
}

void from_above(int i, int width, int pitch, double *a) {
    // expect: guarded parallel_loop
    for (int j = 0; j < width; j++) a[i * pitch + j] = a[(i - 1) * pitch + (j > 0 ? j - 1 : 0)] / 2;
}

static int *listed(int count, const int *values) {
    int *copy = ints(count);
    while (count--) copy[count] = values[count], opaque(0);
    return copy;
}

int main(void) {
    int *ascending = listed(6, (const int[]){0, 2, 2, 5, 6, 8});
    int *overlapping = listed(6, (const int[]){0, 6, 2, 8, 1, 4});
    int *columns = listed(8, (const int[]){0, 2, 1, 2, 3, 0, 1, 3});
    double *both = doubles(9);
    float *image = floats(35);
    smooth(5, 7, floats(34), floats(35)), smooth(5, 7, image, image);
    multiply(5, ascending, columns, doubles(8), doubles(4), doubles(5));
    multiply(5, ascending, columns, doubles(8), both, both + 3);
    multiply(5, overlapping, columns, doubles(8), doubles(4), doubles(5));
    scale_rows(5, ascending, doubles(5), doubles(8)), scale_rows(5, overlapping, doubles(5), doubles(8));
    eliminate(6, 0, doubles(36)), eliminate(6, 3, doubles(36)), eliminate(1, 0, doubles(1));
    from_above(1, 9, 9, doubles(18)), from_above(1, 9, 2, doubles(11));
}
