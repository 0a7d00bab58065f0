/* The textbook matrix product.
 *
 * size: 512
 * on a GPU: 4096
 * form: one_block
 */
#include "problem.h"

void multiply(long n, const double *a, const double *b, double *c)
{
    // omp parallel for
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            double sum = 0;
            for (long k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

void run(const struct problem *p)
{
    multiply(p->n, p->a, p->b, p->c);
}
