/* A product too small for the library, with run-time sizes and pointers that may overlap.
 *
 * direct: gemm
 * size: 4
 * goal: extra-ns 10
 */
#include "problem.h"

__attribute__((noinline))
void multiply(int m, int n, int k, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int p = 0; p < k; p++)
                sum += a[i * k + p] * b[p * n + j];
            c[i * n + j] = sum;
        }
}

void run(const struct problem *p)
{
    multiply((int)p->n, (int)p->n, (int)p->n, p->a, p->b, p->c);
}
