/* Conjugate gradients with the matrix and vectors on the device. Two dot products return a step. */
#include "port.h"
#include "../data.h"

/* A thread a row, since a row has five entries at most. */
__global__ void multiply(Csr a, const double *x, double *y) {
    int i = THREAD_INDEX;
    if (i >= a.rows)
        return;
    double sum = 0.0;
    for (int k = a.row_start[i]; k < a.row_start[i + 1]; k++)
        sum += a.val[k] * x[a.col[k]];
    y[i] = sum;
}

/* Moves x along p, then turns p towards the residual. */
__global__ void advance(int n, double alpha, double beta, const double *r, double *p, double *x) {
    int i = THREAD_INDEX;
    if (i >= n)
        return;
    x[i] += alpha * p[i];
    p[i] = r[i] + beta * p[i];
}

int main(int argc, char **argv) {
    int steps, side;
    read_arguments(argc, argv, &steps, &side, LARGEST_SIZE);
    Csr host = grid_matrix(side);
    int n = host.rows, entries = host.row_start[n];
    double *b = make_sources(n), *solution = (double *)malloc(n * sizeof *solution);

    double start = now();
    cublasHandle_t blas;
    CHECK(cublasCreate(&blas));
    Csr a = {n, upload(host.row_start, n + 1), upload(host.col, entries), upload(host.val, entries)};
    double *x = zeros<double>(n), *r = upload(b, n);
    double *p = allocate<double>(n), *ap = allocate<double>(n);
    double rr, rr_next, pap;
    CHECK(cublasDcopy(blas, n, r, 1, p, 1));
    CHECK(cublasDdot(blas, n, r, 1, r, 1, &rr));
    for (int step = 0; step < steps; step++) {
        launch(multiply, blocks(n), a, p, ap);
        CHECK(cublasDdot(blas, n, p, 1, ap, 1, &pap));
        double alpha = ratio(rr, pap), minus_alpha = -alpha;
        CHECK(cublasDaxpy(blas, n, &minus_alpha, ap, 1, r, 1));
        CHECK(cublasDdot(blas, n, r, 1, r, 1, &rr_next));
        launch(advance, blocks(n), n, alpha, ratio(rr_next, rr), r, p, x);
        rr = rr_next;
    }
    download(solution, x, n);
    report(n, b, solution, now() - start);
    return 0;
}
