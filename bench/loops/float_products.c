/* A chain of products in float, long enough that the transfers do not hide the kernel's speed.
 *
 * size: 256
 * on a GPU: 4096
 * form: one_block
 * goal: share 0.5
 * tolerance: 1e-3
 */
#include "floats.h"

void load(const struct problem *p)
{
    narrow(p);
}

void apply(long n, int steps, const float *a, float *now, float *next)
{
    for (int step = 0; step < steps; step++) {
        for (long i = 0; i < n; i++)
            for (long j = 0; j < n; j++) {
                float sum = 0;
                for (long k = 0; k < n; k++) sum += a[i * n + k] * now[k * n + j];
                next[i * n + j] = sum;
            }
        float *old = now;
        now = next;
        next = old;
    }
}

void run(const struct problem *p)
{
    apply(p->n, STEPS, matrix, work[0], work[1]);
}
