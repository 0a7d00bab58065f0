#include "support.h"

#define WIDE 9 + 3
#define HINT _Pragma("GCC ivdep")
#define SUM_AND_COUNT(n) for (i = 0; i < n; i++) s += x[i] * y[i]; count++
#ifdef COLUMN_MAJOR
#define AT(r, c) ((c) * n + (r))
#else
#define AT(r, c) ((r) * n + (c))
#endif

int main(void) {
    double *x = doubles(400), *y = doubles(400), *z = doubles(20), s = 0;
    int i, count = 0, n = opaque(20);
    // expect: proved dot_product
    SUM_AND_COUNT(n);
    HINT
    // expect: refused pragma
    for (i = 0; i < n; i++) s += x[i] * y[i];
    // expect: refused unsupported-construct
    for (i = 0; i < n; i++) s += x[i * WIDE] * y[i];
    // expect: guarded matrix_vector_product
    for (i = 0; i < n; i++)
        for (int j = 0; j < n; j++) z[i] += x[AT(i, j)] * y[j];
    // expect: refused not-worthwhile
    for (i = 0; i < 8; i++) s += x[i] * y[i];
    // expect: proved dot_product
    for (i = 0; i < WIDE; i++) s += x[i] * y[i];
#ifdef VERBOSE
    showi(i);
#endif
    show(s), showi(count);
}
