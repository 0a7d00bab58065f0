#include <cblas.h>

#include "problem.h"

void run(const struct problem *p)
{
    int n = (int)p->n;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, p->a, n, p->b, 1, 0, p->c, 1);
}
