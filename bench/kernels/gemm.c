/* The textbook matrix product.
 *
 * direct: gemm
 * size: 1000
 * goal: share 0.95
 * goal: ahead-of-polly 1
 */
#include "problem.h"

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
