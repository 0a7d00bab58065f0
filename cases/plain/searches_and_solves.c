// goal: triangular_solve_r
// goal: max_search_r
// not: matrix_vector_r
#include "support.h"

void forward(int n, const double *a, const double *b, double *x) {
    for (int i = 0; i < n; i++) {
        double s = 0;
        // expect: proved dot_product
        for (int j = 0; j < i; j++) s += a[i * n + j] * x[j];
        x[i] = (b[i] - s) / a[i * n + i];
    }
}

int largest(int n, const double *x) {
    double best = x[0];
    int at = 0;
    for (int i = 1; i < n; i++)
        if (best < x[i]) best = x[i], at = i;
    return at;
}

int main(void) { forward(30, dominant(30), doubles(30), doubles(30)), showi(largest(50, doubles(50))); }
