#include "net.h"
#include "support.h"

using net::Matrix;

struct Ramp : net::Activation {
    double apply(const double &v) const override { return v > 0 ? v : 0; }
};
struct SameRamp : Ramp {};
struct Running : Ramp {
    mutable double total = 0;
    double apply(const double &v) const override { return total = total / 2 + v; }
};

void gemm_of_methods(const Matrix &a, const Matrix &b, Matrix &c) {
    for (int i = 0; i < a.rows(); i++)
        for (int j = 0; j < b.cols(); j++)
            for (int k = 0; k < a.cols(); k++) c(i, j) += a(i, k) * b(k, j);
}

void gemv_of_an_overload(int m, int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < m; i++) y[i] = net::dot(a + i * n, x, n);
}

int main() {
    int m = opaque(13), n = opaque(11), p = opaque(17);
    Matrix a(m, p, doubles(m * p)), b(p, n, doubles(p * n)), c(m, n, doubles(m * n));
    gemm_of_methods(a, b, c);
    gemv_of_an_overload(m, p, a.data(), b.data(), doubles(m));
    net::gemv_then_a_virtual_call(Ramp(), m, p, a.data(), b.data(), doubles(m));
    net::gemv_then_a_virtual_call(SameRamp(), m, p, a.data(), b.data(), doubles(m));
    net::gemv_then_a_virtual_call(Running(), m, p, a.data(), b.data(), doubles(m));
}
