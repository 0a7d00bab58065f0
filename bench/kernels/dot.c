/* A dot product.
 *
 * size: 1000000
 * on a GPU: 32000000
 * goal: share 0.9
 * mean: share
 */
#include "problem.h"

struct shape shape(long n)
{
    return (struct shape){n, n, 1, 0};
}

#ifndef DIRECT
double dot(long n, const double *x, const double *y)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

void run(const struct problem *p)
{
    p->c[0] = dot(p->n, p->a, p->b);
}
#else
void run(const struct problem *p)
{
    int n = (int)p->n;
    p->c[0] = cblas_ddot(n, p->a, 1, p->b, 1);
}
#endif
