// goal: sparse_matrix_vector_r
// not: matrix_vector_r
#include "support.h"
#include <stddef.h>

typedef struct { int lines, *start, *index; double *value; } Sparse;

void by_rows(const Sparse *a, const double *x, double *y) {
    // expect cblas: refused no-implementation
    // expect cublas: guarded sparse_matrix_vector
    for (int i = 0; i < a->lines; i++) {
        double sum = 0;
        for (int p = a->start[i]; p < a->start[i + 1]; p++) sum += a->value[p] * x[a->index[p]];
        y[i] = sum;
    }
}

void by_columns_from_one(int n, const int *start, const int *row, const double *value, const double *x, double *y) {
    // expect cblas: refused no-implementation
    // expect cublas: guarded sparse_matrix_vector
    for (int j = 1; j <= n; j++) {
        double scale = -x[j - 1];
        for (int p = start[j - 1]; p <= start[j] - 1; p++) y[row[p - 1] - 1] += value[p - 1] * scale;
    }
}

void with_sizes(size_t n, const size_t *start, const size_t *index, const double *value, const double *x, double *y) {
    // expect cblas: refused no-implementation
    // expect cublas: guarded sparse_matrix_vector
    for (size_t i = 0; i < n; i++)
        for (size_t p = start[i]; p < start[i + 1]; p++) y[i] += value[p] * x[index[p]];
}

void row_by_row(int n, const char *length, int **index, double **value, const double *x, double *y) {
    // expect cblas: refused no-implementation
    // expect cublas: guarded sparse_matrix_vector
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int p = 0; p < length[i]; p++) sum += value[i][p] * x[index[i][p]];
        y[i] = sum;
    }
}

int main(void) {
    int one[] = {2, 0}, other[] = {1, 2, 0}, *lists[] = {one, NULL, other};
    double *entries = doubles(5), *values[] = {entries, NULL, entries + 2};
    row_by_row(3, (char[]){2, 0, 3}, lists, values, doubles(3), doubles(3));
    row_by_row(3, (char[]){2, 0, 3}, lists, values, doubles(3), entries + 1);
    size_t starts[] = {0, 2, 2, 5}, columns[] = {0, 2, 0, 1, 2}, unused_first[] = {(size_t)-1, 2, 2, 5};
    with_sizes(3, starts, columns, doubles(5), doubles(3), doubles(3));
    with_sizes(3, unused_first, columns, doubles(5), doubles(3), doubles(3));
    int start[41], index[120], first[41], row[120];
    for (int i = 0; i <= 40; i++) start[i] = 3 * i - (i % 3 == 1) * (i < 40), first[i] = start[i] + 1;
    for (int p = 0; p < 120; p++) index[p] = p * 17 % 40, row[p] = index[p] + 1;
    Sparse a = {40, start, index, doubles(120)};
    double *shared = doubles(40);
    by_rows(&a, doubles(40), doubles(40)), by_rows(&a, shared, shared);
    by_columns_from_one(40, first, row, doubles(120), doubles(40), doubles(40));
    by_columns_from_one(40, first, row, doubles(120), shared, shared);
}
