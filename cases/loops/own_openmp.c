/* The program's own parallel regions run on the same workers, and leave things in them. */
// flags: -fopenmp
#include "support.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>

void roots(int n, double *x) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) x[i] = sqrt(fabs(x[i]));
}

int main(void) {
    double *x = doubles(50);
    roots(50, x);
#pragma omp parallel
    {
        volatile double v = -1;
        v = log(v);
    }
    errno = 0, feclearexcept(FE_ALL_EXCEPT), roots(50, x);
    showi(errno), showi(fetestexcept(FE_INVALID));
}
