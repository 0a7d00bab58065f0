/* A 5 by 5 filter over an image, with n by n outputs.
 *
 * size: 1024
 * on a GPU: 4096
 * form: no_tables
 */
#include "problem.h"

#define TAPS 5

struct shape shape(long n)
{
    return (struct shape){(n + TAPS - 1) * (n + TAPS - 1), TAPS * TAPS, n * n, 0};
}

void convolve(long n, const double *image, const double *weight, double *out)
{
    long side = n + TAPS - 1;
    // omp parallel for
    for (long y = 0; y < n; y++)
        for (long x = 0; x < n; x++) {
            double sum = 0;
            for (int u = 0; u < TAPS; u++)
                for (int v = 0; v < TAPS; v++)
                    sum += weight[u * TAPS + v] * image[(y + u) * side + x + v];
            out[y * n + x] = sum;
        }
}

void run(const struct problem *p)
{
    convolve(p->n, p->a, p->b, p->c);
}
