/* A product of row tables whose rows come from successive calls of malloc.
 *
 * direct: gemm
 * size: 1000
 * goal: share 0.85
 */
#include <stdlib.h>
#include <string.h>

#include "problem.h"

void multiply(long n, double **a, double **b, double **c)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            c[i][j] = 0;
            for (long k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}

static double **table(long n, const double *from)
{
    double **rows = malloc(n * sizeof *rows);
    for (long i = 0; i < n; i++)
        rows[i] = malloc(n * sizeof(double));
    for (long i = 0; i < n; i++)
        memcpy(rows[i], from + i * n, n * sizeof(double));
    return rows;
}

static double **left, **right, **result;

void load(const struct problem *p)
{
    left = table(p->n, p->a);
    right = table(p->n, p->b);
    result = table(p->n, p->c);
}

void run(const struct problem *p)
{
    multiply(p->n, left, right, result);
}

void store(const struct problem *p)
{
    for (long i = 0; i < p->n; i++)
        memcpy(p->c + i * p->n, result[i], p->n * sizeof(double));
}
