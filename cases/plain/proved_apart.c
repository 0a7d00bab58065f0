// Overlap is ruled out by restrict, by fresh memory, by struct fields and by every caller.
// flags: -Wall -Wextra -Werror
#include "support.h"
#include <stdlib.h>

void promised(int n, const double *a, const double *x, double *restrict y) {
    // expect: proved matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}

double *fresh(int n, const double *a, const double *x) {
    double *y = calloc(n, sizeof *y);
    // expect: proved matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
    return y;
}

struct layer { double weights[12][12], in[12], out[12]; };

static double weight(const struct layer *l, int i, int j) { return l->weights[i][j]; }

void fields(struct layer *l) {
    // expect: proved matrix_vector_product
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) l->out[i] += weight(l, i, j) * l->in[j];
}

static void always_apart(int n, const double *a, const double *x, double *y) {
    // expect: proved matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}

static void once_together(int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}

static void through_a_pointer(int n, const double *a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}

static double m[144], u[12], v[12];

int main(void) {
    void (*indirect)(int, const double *, const double *, double *) = through_a_pointer;
    double *either = opaque(1) ? u : v;
    watch(m, 144), watch(u, 12), watch(v, 12);
    promised(12, m, u, v), show(fresh(12, m, u)[5]), fields((struct layer *)doubles(168));
    always_apart(12, m, u, v), always_apart(11, m, v + 1, u);
    once_together(12, m, u, v), once_together(12, m, u, either);
    through_a_pointer(12, m, u, v), indirect(12, m, u, u);
}
