/* Solves a Poisson problem on a SIZE x SIZE grid by conjugate gradients on a compressed-row matrix.
 *
 * on a CPU: 300 512
 * on a GPU: 300 2048
 * small: 10 24
 */
#define _POSIX_C_SOURCE 199309L
#include <string.h>
#include "data.h"
#include "sparse.h"

/* Starts from x = 0. */
static void solve(const Csr *a, const double *b, double *x, int steps) {
    int n = a->rows;
    double *r = malloc(n * sizeof *r), *p = malloc(n * sizeof *p), *ap = malloc(n * sizeof *ap);
    memset(x, 0, n * sizeof *x);
    memcpy(r, b, n * sizeof *r);
    memcpy(p, b, n * sizeof *p);
    double rr = dot(n, r, r);
    for (int step = 0; step < steps; step++) {
        spmv(a, p, ap);
        double alpha = ratio(rr, dot(n, p, ap));
        update(n, alpha, p, 1.0, x);
        update(n, -alpha, ap, 1.0, r);
        double rr_next = dot(n, r, r);
        update(n, 1.0, r, ratio(rr_next, rr), p);
        rr = rr_next;
    }
    free(r);
    free(p);
    free(ap);
}

int main(int argc, char **argv) {
    int steps, side;
    read_arguments(argc, argv, &steps, &side, LARGEST_SIZE);
    Csr a = grid_matrix(side);
    double *b = make_sources(a.rows), *x = malloc(a.rows * sizeof *x);

    double start = now();
    solve(&a, b, x, steps);
    report(a.rows, b, x, now() - start);
    return 0;
}
