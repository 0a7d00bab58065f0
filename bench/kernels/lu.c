/* Gaussian elimination without pivoting, in place. The unit diagonal is L's.
 *
 * size: 1000
 * on a GPU: 4096
 * goal: share 0.9
 * mean: share
 * mean: polly
 */
#include <stdlib.h>

#include "problem.h"

struct shape shape(long n)
{
    return (struct shape){0, n, n * n, DOMINANT_C | FRESH_C};
}

#ifndef DIRECT
void factor(long n, double a[n][n])
{
    for (long k = 0; k < n; k++)
        for (long i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (long j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

void run(const struct problem *p)
{
    factor(p->n, (void *)p->c);
}
#else
void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);

static int *pivots;

void load(const struct problem *p)
{
    pivots = malloc(p->n * sizeof *pivots);
}

void run(const struct problem *p)
{
    int n = (int)p->n, info;
    double *a = p->c, *inverse = p->b;
    /* It swaps no rows of a dominant matrix. It reads by columns, which leaves the unit diagonal
     * with U; moving that to L is cheaper than transposing twice. */
    dgetrf_(&n, &n, a, &n, pivots, &info);
    for (long i = 0; i < n; i++) {
        double diagonal = a[i * n + i];
        inverse[i] = 1 / diagonal;
        for (long j = 0; j < i; j++) a[i * n + j] *= inverse[j];
        for (long j = i + 1; j < n; j++) a[i * n + j] *= diagonal;
    }
}
#endif
