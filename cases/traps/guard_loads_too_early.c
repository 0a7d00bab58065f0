// A guard may not follow a pointer that the original never would: here each is null in one call.
#include "support.h"
#include <assert.h>

struct shape { int columns; unsigned stride; const double *bias; };

double clipped(int n, const struct shape *m, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++)
        if (i < m->columns) s += x[i] * y[i];
    return s;
}

double checked_late(int n, const struct shape *m, const double *x, const double *y) {
    double s = 0;
    // expect: refused unbounded-index
    for (int i = 0; i < n; i++) {
        if (i >= 200) assert(i < m->columns);
        s += x[i] * y[i];
    }
    return s;
}

void optional_bias(unsigned n, const struct shape *m, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (unsigned i = 0; i < n; i++) {
        double s = m ? m->bias[i * m->stride] : 0;
        for (unsigned j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s;
    }
}

double reshaped(int n, const struct shape *m, const double *a, const double *x, double *y) {
    double s = 0;
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        y[i] = a[i * n] * x[0];
        for (int j = 1; j < m->columns; j++) y[i] += a[i * n + j] * x[j];
    }
    // expect: guarded dot_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m->columns; j++) s += a[i * m->columns + j] * a[i * m->columns + j];
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) y[i / m->columns] += a[i] * x[i % m->columns];
    return s;
}

double up_to_a_share(int n, int parts, const double *x) {
    double s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) {
        if (i == (parts ? n / parts : 3)) break;
        s += x[i] * x[i];
    }
    return s;
}

int main(void) {
    const struct shape m = {10, 2, doubles(40)};
    const double *a = doubles(400), *x = doubles(20);
    show(clipped(20, &m, a, x)), show(clipped(opaque(0), 0, 0, 0));
    show(up_to_a_share(20, opaque(2), x)), show(up_to_a_share(20, opaque(0), x));
    show(checked_late(20, 0, a, x));
    optional_bias(20, &m, a, x, doubles(20)), optional_bias(20, 0, a, x, doubles(20));
    show(reshaped(20, &m, a, x, doubles(20))), show(reshaped(opaque(0), 0, 0, 0, 0));
}
