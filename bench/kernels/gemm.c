/* The textbook matrix product.
 *
 * size: 1000
 * on a GPU: 4096
 * goal: share 0.95
 * goal: ahead-of-polly 1
 * mean: share
 * mean: polly
 */
#include "problem.h"

#ifndef DIRECT
void multiply(long n, double a[n][n], double b[n][n], double c[n][n])
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            c[i][j] = 0;
            for (long k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}

void run(const struct problem *p)
{
    multiply(p->n, (void *)p->a, (void *)p->b, (void *)p->c);
}
#else
void run(const struct problem *p)
{
    int n = (int)p->n;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n,
        1, p->a, n, p->b, n, 0, p->c, n);
}
#endif
