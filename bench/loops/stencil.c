/* 100 steps of heat flow between two grids, each with n by n points inside a fixed border.
 *
 * size: 512
 * on a GPU: 4096
 * form: staged
 */
#include "problem.h"

struct shape shape(long n)
{
    return (struct shape){0, 0, 2 * (n + 2) * (n + 2), 0};
}

void diffuse(long side, int steps, double *now, double *next)
{
    for (int step = 0; step < steps; step++) {
        // omp parallel for
        for (long y = 1; y < side - 1; y++)
            for (long x = 1; x < side - 1; x++)
                next[y * side + x] = 0.2 * (now[y * side + x] + now[y * side + x - 1]
                    + now[y * side + x + 1] + now[(y - 1) * side + x] + now[(y + 1) * side + x]);
        double *old = now;
        now = next;
        next = old;
    }
}

void run(const struct problem *p)
{
    long side = p->n + 2;
    diffuse(side, 100, p->c, p->c + side * side);
}
