/* The heat steps with both plates on the device. Only the residuals return. */
#include "port.h"
#include "../data.h"
#include "../stencil.h"

__global__ void copy(int count, const double *from, double *to) {
    if (THREAD_INDEX < count)
        to[THREAD_INDEX] = from[THREAD_INDEX];
}

enum { STRIP = 8 }; /* cells of a column that one thread updates */

__global__ void diffuse(int n, const double *__restrict__ from, double *__restrict__ to) {
    int j = THREAD_INDEX + 1, top = blockIdx.y * STRIP + 1;
    if (j >= n - 1)
        return;
    for (int i = top; i < top + STRIP && i < n - 1; i++) {
        int at = i * n + j;
        double around = from[at - n] + from[at + n] + from[at - 1] + from[at + 1];
        to[at] = from[at] + DIFFUSION * (around - 4.0 * from[at]);
    }
}

/* A block a row. */
__global__ void row_residuals(int n, const double *a, const double *b, double *rows) {
    double sum = 0.0;
    for (int j = threadIdx.x; j < n; j += THREADS) {
        double change = a[blockIdx.x * n + j] - b[blockIdx.x * n + j];
        sum += change * change;
    }
    sum = reduce(sum, Sum());
    if (threadIdx.x == 0)
        rows[blockIdx.x] = sum;
}

/* One block. */
__global__ void add_up(int n, const double *rows, double *total) {
    double sum = 0.0;
    for (int i = threadIdx.x; i < n; i += THREADS)
        sum += rows[i];
    sum = reduce(sum, Sum());
    if (threadIdx.x == 0)
        *total = sum;
}

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, LARGEST_SIZE);
    int n = size + 2;
    double *plate = speckled_plate(n);

    double start = now(), residuals = 0.0;
    double *a = upload(plate, n * n), *b = allocate<double>(n * n);
    double *rows = allocate<double>(n), *total = allocate<double>(1);
    launch(copy, blocks(n * n), n * n, a, b); /* for the edges */
    for (int t = 1; t <= steps; t++) {
        launch(diffuse, dim3(blocks(size), (size + STRIP - 1) / STRIP), n, a, b);
        if (t % CHECK_EVERY == 0) {
            double sum;
            launch(row_residuals, n, n, a, b, rows);
            launch(add_up, 1, n, rows, total);
            download(&sum, total, 1);
            residuals += sum;
        }
        double *swap = a;
        a = b;
        b = swap;
    }
    download(plate, a, n * n);
    report(n, plate, residuals, now() - start);
    return 0;
}
