// Row tables that are evenly spaced, scattered, permuted, transposed or mixed with flat arrays.
#include "support.h"

typedef struct { int height, width; double **at; } table;

void transposed(const table *a, const table *b, table *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 1; i < c->height; i++)
        for (int j = 1; j < c->width; j++) {
            double s = 1;
            for (int k = 0; k < a->height; k++) s += a->at[k][i] * b->at[j][k];
            c->at[i][j] = s;
        }
}

void permuted(int n, const int *order, double **a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++) {
        const double *row = a[order[i]];
        y[i] = 0;
        for (int j = 0; j < n; j++) y[i] += row[j] * x[j];
    }
}

void every_other(int n, double **a, double **b, double **c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i][2 * j] = 0;
            for (int k = 0; k < n; k++) c[i][2 * j] += a[i][k] * b[k][n - 1 - j];
        }
}

typedef double real;

// Its factor must be in range, and only b is a table.
void mixed(int m, int n, int p, real alpha, const real *a, real **b, real *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++) c[j * m + i] += alpha * a[i * p + k] * b[j][k];
}

void into_a_column(int m, int n, double **a, const double *x, double **y) {
    // expect: guarded matrix_vector_product
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) y[i][1] -= a[j][i] * x[2 * j];
}

int main(void) {
    double *block = doubles(120), *spaced[10], **scattered = rows(10, 10);
    int order[10] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
    for (int i = 0; i < 10; i++) spaced[i] = block + 12 * (9 - i);
    table a = {10, 10, spaced}, b = {10, 10, scattered}, c = {10, 10, rows(10, 10)};
    transposed(&a, &b, &c), transposed(&c, &b, &a), transposed(&a, &b, &a);
    permuted(10, order, scattered, doubles(10), doubles(10));
    permuted(10, order, scattered, doubles(10), scattered[4]);
    every_other(10, spaced, scattered, rows(10, 20));
    mixed(7, 10, 9, 0.5, doubles(63), scattered, doubles(70));
    mixed(7, 10, 9, 0.5, doubles(63), spaced, doubles(70));
    mixed(7, 10, 9, 0.5, doubles(63), spaced, block + 40);
    mixed(7, 10, 9, 1e-310, doubles(63), scattered, doubles(70));
    mixed(7, 10, 0, 0.5, 0, 0, 0), mixed(-7, 10, -9, 0.5, 0, 0, 0);
    into_a_column(9, 10, spaced, doubles(20), rows(9, 2));
    into_a_column(9, 10, spaced, doubles(20), spaced);
}
