/* Forward substitution on many right-hand sides, in place.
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
    return (struct shape){n * n, 0, n * n, DOMINANT_A | FRESH_C};
}

#ifndef DIRECT
void solve(long n, long cols, double l[n][n], double b[n][cols])
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < cols; j++) {
            for (long k = 0; k < i; k++)
                b[i][j] -= l[i][k] * b[k][j];
            b[i][j] /= l[i][i];
        }
}

void run(const struct problem *p)
{
    solve(p->n, p->n, (void *)p->a, (void *)p->c);
}
#else
void run(const struct problem *p)
{
    int n = (int)p->n;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n,
        1, p->a, n, p->c, n);
}
#endif
