/* A dot product of n * n elements.
 *
 * direct: dot
 * size: 1000
 */
#include "problem.h"

double dot(long n, const double *x, const double *y)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

void run(const struct problem *p)
{
    p->c[0] = dot(p->n * p->n, p->a, p->b);
}
