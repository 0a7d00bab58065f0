#include "net.h"

namespace net {

int Matrix::rows() const { return rows_; }
int Matrix::cols() const { return cols_; }
double &Matrix::operator()(int i, int j) { return data_[i * cols_ + j]; }
double Matrix::operator()(int i, int j) const { return data_[i * cols_ + j]; }

float dot(const float *a, const float *b, int n) { return a[0] * b[n - 1]; }

double dot(const double *a, const double *b, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

void gemv_then_a_virtual_call(const Activation &f, int m, int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < m; i++) y[i] = f.apply(dot(a + i * n, x, n));
}

}  // namespace net
