#include <cblas.h>

#include "problem.h"

void run(const struct problem *p)
{
    int n = (int)p->n;
    p->c[0] = cblas_ddot(n * n, p->a, 1, p->b, 1);
}
