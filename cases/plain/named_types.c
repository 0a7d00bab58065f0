// Types and sizes go by their names, so the output is also right with -DREAL=float -DN=31.
#include "support.h"

#ifndef REAL
#define REAL double
#endif
#ifndef N
#define N 20
#endif
#define PITCH (N + 3)
#define AT(r, c) ((r) * PITCH + (c))
typedef REAL real;
enum { DEPTH = N - 2 };

static real a[N * PITCH], b[N][N], c[N][N], x[N], y[N];

static void fill(real *to, int count) {
    const double *values = doubles(count);
    // expect: guarded copy
    for (int i = 0; i < count; i++) to[i] = (real)values[i];
}

int main(void) {
    fill(a, N * PITCH), fill(b[0], N * N), fill(x, N);
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            real s = 0;
            for (int k = 0; k < DEPTH; k++) s += a[AT(i, k)] * b[k][j];
            c[i][j] = s / DEPTH;
        }
    // expect: guarded matrix_vector_product
    for (int i = 0; i < N; i++) {
        double s = 0;
        for (int k = 0; k < N; k++) s += c[i][k] * x[k];
        y[i] = s;
    }
    for (int i = 0; i < N; i++) showf((float)y[i]);
}
