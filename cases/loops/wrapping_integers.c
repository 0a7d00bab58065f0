// With -fwrapv a signed integer may overflow, so a closed form holds only within its range.
// flags: -fwrapv
#include "support.h"
#include <limits.h>
#include <stddef.h>

void noise(size_t n, double *y) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) y[i] = (i * 1103515245 + 12345) / 2147483648.0;
}

void numbered(int n, int next, double *y) {
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) y[i] = next++;
}

void stepped(int n, int next, double *y) {
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++, next += 1000) y[i] = next;
}

int checksum(int n, const int *key) {
    int sum = 0;
    // expect openmp: refused carried-dependence
    // expect cuda: refused unbounded-index
    // expect opencl: refused unbounded-index
    for (int i = 0; i < n; i++) sum += key[i] * 1103515245;
    return sum;
}

void ordinary(int m, int n, const double *a, double *b) {
    // expect: guarded parallel_loop
    for (int i = 1; i < m - 1; i++)
        for (int j = 0; j < n; j++) b[i * n + j] = a[(i - 1) * n + j] + a[(i + 1) * n + j];
}

void product(int n, const double *a, const double *b, double *c) {
    // expect openmp: guarded parallel_loop
    // expect cuda: guarded matrix_matrix_product
    // expect opencl: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
    noise(100, doubles(100));
    numbered(100, 5, doubles(100)), numbered(100, INT_MAX - 5, doubles(100));
    stepped(100, 5, doubles(100)), stepped(100, INT_MAX - 5000, doubles(100));
    showi(checksum(100, ints(100)));
    ordinary(20, 30, doubles(600), doubles(600));
    product(20, doubles(400), doubles(400), doubles(400));
}
