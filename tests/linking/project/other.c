#include "vec.h"

#ifdef SUBTRACT
#define NEGATED
#endif

void axpy_by_way_of_another(real *y, real alpha, const real *x, int n) { axpy(y, alpha, x, n); }

double weak_dot(const double *a, const double *b, int n) { return a[n - 1] - b[0]; }

double privately_configured_dot(const double *a, const double *b, int n) {
#ifdef NEGATED
    return -halved_dot(a, b, n);
#else
    return halved_dot(a, b, n);
#endif
}

static real doubled(real v) { return v + v; }
static real rising(real v) { return v + gain++; }
real (*const activations[])(real) = {doubled, rising};
