#include <cblas.h>

#include "problem.h"

void run(const struct problem *p)
{
    int n = (int)p->n;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, p->a, n, p->b, n, 0, p->c, n);
}
