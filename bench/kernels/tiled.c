/* A product tiled by hand, with a tile that does not divide the size.
 *
 * direct: gemm
 * size: 1000
 * goal: share 0.85
 */
#include "problem.h"

#define TILE 64
#define MIN(x, y) ((x) < (y) ? (x) : (y))

void multiply(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n * n; i++)
        c[i] = 0;
    for (int ii = 0; ii < n; ii += TILE)
        for (int kk = 0; kk < n; kk += TILE)
            for (int jj = 0; jj < n; jj += TILE)
                for (int i = ii; i < MIN(ii + TILE, n); i++)
                    for (int k = kk; k < MIN(kk + TILE, n); k++)
                        for (int j = jj; j < MIN(jj + TILE, n); j++)
                            c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void run(const struct problem *p)
{
    multiply((int)p->n, p->a, p->b, p->c);
}
