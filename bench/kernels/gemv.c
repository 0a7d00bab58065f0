/* A row-major matrix times a vector.
 *
 * direct: gemv
 * size: 1000
 * goal: share 0.95
 */
#include "problem.h"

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
