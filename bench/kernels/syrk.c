/* The lower triangle of a Gram matrix, A A'.
 *
 * size: 1000
 * on a GPU: 4096
 * goal: share 0.9
 * mean: share
 * mean: polly
 */
#include "problem.h"

struct shape shape(long n)
{
    return (struct shape){n * n, 0, n * n, 0};
}

#ifndef DIRECT
void gram(long n, long width, const double *a, double *g)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j <= i; j++) {
            double sum = 0;
            for (long k = 0; k < width; k++)
                sum += a[i * width + k] * a[j * width + k];
            g[i * n + j] = sum;
        }
}

void run(const struct problem *p)
{
    gram(p->n, p->n, p->a, p->c);
}
#else
void run(const struct problem *p)
{
    int n = (int)p->n;
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, n, 1, p->a, n, 0, p->c, n);
}
#endif
