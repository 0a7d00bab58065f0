// flags: -std=c++20 -Wall -Wextra -Werror
#include "support.h"
#include <algorithm>
#include <array>
#include <complex>
#include <memory>
#include <numeric>
#include <span>
#include <valarray>
#include <vector>

using Vector = std::vector<double>;
using Table = std::vector<Vector>;

static Vector vector(int n) {
    const double *values = doubles(n);
    return Vector(values, values + n);
}

static void show_all(std::span<const double> values) {
    for (double value : values) show(value);
}

Vector ragged(const Table &a, const Vector &x) {
    Vector y(a.size());
    // expect: guarded matrix_vector_product
    for (std::size_t i = 0; i < a.size(); ++i)
        for (std::size_t j = 0; j < a[i].size(); ++j) y[i] += a[i][j] * x[j];
    return y;
}

void ranged(const Table &a, const Vector &x, Vector &y) {
    auto out = y.begin();
    // expect: guarded matrix_vector_product
    for (const auto &row : a) *out++ = std::inner_product(x.begin(), x.end(), row.begin(), 0.0);
}

double iterated(const Vector &x, const Vector &y) {
    double s = 0;
    auto other = y.cbegin();
    // expect: proved dot_product
    for (auto it = x.begin(); it != x.end(); ++it, ++other) s += *it * *other;
    return s + other[-1];
}

double algorithms(const Vector &x, const Vector &y) {
    // expect: proved dot_product
    const double xy = 1 + std::inner_product(std::begin(x), std::end(x), y.begin(), 0.5);
    // expect: proved dot_product
    return xy + std::accumulate(x.begin(), x.end(), 0.0, [](double s, double v) { return s + v * v; });
}

void spans(std::span<const double> a, const std::valarray<double> &x, std::span<double> y) {
    // expect: guarded matrix_vector_product
    for (std::size_t i = 0; i < y.size(); ++i) {
        double &sum = y[i];
        sum = 0;
        for (std::size_t j = 0; j < x.size(); ++j) sum += a[i * x.size() + j] * x[j];
    }
}

using Square = std::array<std::array<double, 10>, 10>;

Square fixed(const Square &a, const Square &b) {
    Square c{};
    // expect: proved matrix_matrix_product
    for (int i = 0; i < 10; ++i)
        for (int j = 0; j < 10; ++j)
            for (int k = 0; k < 10; ++k) c[i][j] += a[i][k] * b[k][j];
    return c;
}

void lambdas(int n, const Vector &a, const double *b, Vector &c) {
    auto at = [n](int r, int s) { return r * n + s; };
    auto left = [&](int r, int s) { return a[r * n + s]; };
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; ++i) {
        std::fill(c.begin() + i * n, c.begin() + (i + 1) * n, 0.0);
        for (int k = 0; k < n; k += 4)
            for (int u = k; u < std::min(k + 4, n); ++u)
                for (int j = 0; j < n; ++j) c[at(i, j)] += left(i, u) * b[at(u, j)];
    }
}

static double at(const std::unique_ptr<double[]> &a, int r, int s, int pitch = 10) { return a[r * pitch + s]; }

double owned(int n, const std::unique_ptr<double[]> &a, const std::shared_ptr<Vector> &b, double *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; ++i) {
        std::fill_n(c + i * n, n, 0.0);
        for (int k = 0; k < n; ++k)
            for (int j = 0; j < n; ++j) c[i * n + j] += at(a, i, k) * (*b)[k * n + j];
    }
    // expect: proved dot_product
    return std::transform_reduce(b->begin(), b->end(), a.get(), 1.0);
}

void stale_capture(int n, const double *a, const double *x, double *y) {
    int pitch = n;
    auto at = [=](int r, int s) { return a[r * pitch + s]; };
    pitch = 1;
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j) y[i] += at(i, j) * x[j];
}

void checked(int n, const Vector &a, const Vector &x, Vector &y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j) y.at(i) += a.at(i * n + j) * x.at(j);
}

void complex(int n, const std::complex<double> *a, const std::complex<double> *b, std::complex<double> *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j) {
            std::complex<double> s(0.0, 0.0);
            for (int k = 0; k < n; ++k) s += a[i * n + k] * std::conj(b[j * n + k]);
            c[i * n + j] = s * 0.5;
        }
}

int main() {
    Table a(10);
    for (auto &row : a) row = vector(12);
    Vector x = vector(12), y(10), c(100);
    show_all(ragged(a, x)), ranged(a, x, y), show_all(y);
    a[4].resize(7), show_all(ragged(a, x)), show_all(ragged({}, x));
    show(iterated(x, vector(12))), show(algorithms(x, vector(12))), show(algorithms({}, {}));
    spans(vector(120), std::valarray<double>(doubles(12), 12), y), show_all(y);
    show_all(fixed(*(Square *)doubles(100), *(Square *)doubles(100))[3]);
    lambdas(10, vector(100), doubles(100), c), show_all(c);
    auto block = std::make_unique<double[]>(100);
    std::copy_n(doubles(100), 100, block.get());
    show(owned(10, block, std::make_shared<Vector>(vector(100)), doubles(100)));
    stale_capture(10, doubles(100), doubles(10), doubles(10));
    checked(10, c, x, y), show_all(y);
    try {
        checked(11, vector(121), x, y);
    } catch (const std::out_of_range &) {
        show_all(y);
    }
    using Z = std::complex<double>;
    complex(9, (Z *)doubles(162), (Z *)doubles(162), (Z *)doubles(162));
}
