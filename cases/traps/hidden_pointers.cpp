// A pointer assigned through a choice, and a global named past a local.
#include "support.h"

int pitch = 14;

void apply(bool same) {
    double x[12], other[12] = {}, *p = other, *q = other, *a = doubles(200);
    const int n = opaque(12), pitch = 1;
    for (int i = 0; i < n; i++) x[i] = a[i];
    (same ? p : q) = x;
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) p[i] += a[i * n + j] * x[j];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) other[0] += a[i * ::pitch] * a[i + pitch];
    show(other[0]), show(p[5]);
}

int main() { apply(false), apply(true); }
