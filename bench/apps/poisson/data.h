/* The input and the checksums, shared with the ports. */
#include "application.h"
#include "sparse.h"

enum { LARGEST_SIZE = 16384 };

/* Conductivity of the link between two neighbouring cells. */
static double conductivity(int a, int b) {
    return 1.0 + 0.05 * ((a + b) % 11);
}

/* Five-point operator on a square, held at zero outside it. */
static Csr grid_matrix(int side) {
    static const int di[4] = {-1, 0, 0, 1}, dj[4] = {0, -1, 1, 0};
    Csr a;
    a.rows = side * side;
    a.row_start = (int *)malloc((a.rows + 1) * sizeof *a.row_start);
    a.col = (int *)malloc(5 * (size_t)a.rows * sizeof *a.col);
    a.val = (double *)malloc(5 * (size_t)a.rows * sizeof *a.val);
    int count = 0;
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) {
            int row = i * side + j, diag = count++;
            a.row_start[row] = diag;
            a.col[diag] = row;
            a.val[diag] = 0.0;
            for (int d = 0; d < 4; d++) {
                int ni = i + di[d], nj = j + dj[d];
                if (ni < 0 || ni >= side || nj < 0 || nj >= side) {
                    a.val[diag] += 1.0;
                    continue;
                }
                double k = conductivity(row, ni * side + nj);
                a.col[count] = ni * side + nj;
                a.val[count++] = -k;
                a.val[diag] += k;
            }
        }
    }
    a.row_start[a.rows] = count;
    return a;
}

static double *make_sources(int n) {
    double *b = (double *)malloc(n * sizeof *b);
    unsigned seed = 7;
    for (int i = 0; i < n; i++) {
        seed = seed * 69069u + 1u;
        b[i] = (seed >> 12) / 1048576.0 - 0.45;
    }
    return b;
}

/* The residual is no checksum: near convergence it is all rounding. */
static void report(int n, const double *b, const double *x, double seconds) {
    double energy = 0.0, weighted = 0.0;
    for (int i = 0; i < n; i++) {
        energy += b[i] * x[i];
        weighted += fabs(x[i]) * (1 + i % 17);
    }
    printf("d %.14g\nd %.14g\nseconds %.6f\n", energy, weighted, seconds);
}
