/* A row-major matrix times a vector.
 *
 * size: 1000
 * on a GPU: 8192
 * goal: share 0.95
 * mean: share
 */
#include "problem.h"

struct shape shape(long n)
{
    return (struct shape){n * n, n, n, 0};
}

#ifndef DIRECT
void apply(long n, const double *a, const double *x, double *y)
{
    for (long i = 0; i < n; i++) {
        double sum = 0;
        for (long j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        y[i] = sum;
    }
}

void run(const struct problem *p)
{
    apply(p->n, p->a, p->b, p->c);
}
#else
void run(const struct problem *p)
{
    int n = (int)p->n;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, p->a, n, p->b, 1, 0, p->c, 1);
}
#endif
