/* The factor L of A = L L', column by column and in place.
 *
 * size: 1000
 * on a GPU: 4096
 * goal: share 0.9
 * mean: share
 * mean: polly
 */
#include <math.h>

#include "problem.h"

struct shape shape(long n)
{
    return (struct shape){0, 0, n * n, DOMINANT_C | FRESH_C};
}

#ifndef DIRECT
void factor(long n, double a[n][n])
{
    for (long j = 0; j < n; j++) {
        double square = a[j][j];
        for (long k = 0; k < j; k++)
            square -= a[j][k] * a[j][k];
        a[j][j] = sqrt(square);
        for (long i = j + 1; i < n; i++) {
            double rest = a[i][j];
            for (long k = 0; k < j; k++)
                rest -= a[i][k] * a[j][k];
            a[i][j] = rest / a[j][j];
        }
    }
}

void run(const struct problem *p)
{
    factor(p->n, (void *)p->c);
}
#else
void dpotrf_(const char *triangle, const int *n, double *a, const int *lda, int *info, size_t);

void run(const struct problem *p)
{
    int n = (int)p->n, info;
    dpotrf_("U", &n, p->c, &n, &info, 1); /* by columns, our lower triangle is the upper */
}
#endif
