// flags: -Wall -Wextra -Wconversion -Wshadow -Werror
#include "support.h"
#include <stddef.h>

static double a[24][24], b[24][24], c[24][24];

static void window(size_t first, size_t last) {
    // expect: proved matrix_matrix_product
    for (size_t i = first; i < last; i++)
        for (size_t j = 0; j < 20; j++)
            for (size_t k = first; k <= last; k++) c[i][j] += a[i][k] * b[k][j];
}

static void narrow(unsigned m, unsigned n, const double *p, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (unsigned i = 0; i < m; i++)
        for (unsigned j = 0; j < n; j++) y[i] -= p[i * n + j] * x[j];
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
static void mixed(int m, int n, int pitch, const double *p, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (unsigned i = 0; i < m; i++)
        for (unsigned j = 0; j < n; j++) y[i] += p[i * pitch + j] * x[j];
}
#pragma GCC diagnostic pop

static double shorts(short n, const double *x, const double *y) {
    double s = 0;
    // expect: proved dot_product
    for (short i = 0; i < n; i++) s += x[i] * y[i];
    return s;
}

static double downward(size_t n, const double *x, const double *y) {
    double s = 0;
    // expect: proved dot_product
    for (size_t i = n; i > 0; i--) s += x[i - 1] * y[n - i];
    return s;
}

static double every_third(long n, const double *x, const double *y) {
    double s = 0;
    // expect: proved dot_product
    for (long i = 1; i <= n; i += 3) s += x[i] * y[2 * i];
    return s;
}

int main(void) {
    watch(a[0], 576), watch(b[0], 576), watch(c[0], 576);
    window(3, 22), window((size_t)-1, 5), window(9, 2);
    narrow(21, 17, doubles(357), doubles(17), doubles(21));
    mixed(21, 15, 17, doubles(357), doubles(17), doubles(21));
    show(shorts(300, doubles(300), doubles(300))), show(shorts(-3, 0, 0));
    show(downward(77, doubles(77), doubles(77))), show(downward(0, 0, 0));
    show(every_third(100, doubles(101), doubles(201))), show(every_third(0, 0, 0));
}
