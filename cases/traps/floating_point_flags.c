// A library raises flags in threads of its own, where the program cannot see them.
#include "support.h"
#include <fenv.h>

void product(int n, const double *a, const double *b, double *c) {
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
    double *a = doubles(400);
    a[399] = 1e200;
    feclearexcept(FE_ALL_EXCEPT);
    product(20, a, a, doubles(400));
    showi(fetestexcept(FE_OVERFLOW) != 0);
}
