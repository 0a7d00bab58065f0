// Free functions reach private storage only through what the class makes public.
// flags: -Wall -Wextra -Werror
#include "support.h"
#include <cassert>
#include <cstddef>
#include <stdexcept>
#include <vector>

class Dense {
  public:
    Dense(std::size_t m, std::size_t n, const double *v) : m_(m), n_(n), v_(v, v + m * n) {}
    std::size_t rows() const { return m_; }
    std::size_t cols() const { return n_; }
    double operator()(std::size_t r, std::size_t c) const { return v_[r * n_ + c]; }
    double &operator()(std::size_t r, std::size_t c) {
        if (r >= m_ || c >= n_) throw std::out_of_range("Dense");
        return v_[r * n_ + c];
    }

  private:
    std::size_t m_, n_;
    std::vector<double> v_;
};

void multiply(const Dense &a, const Dense &b, Dense &c) {
    // expect: guarded matrix_matrix_product
    for (std::size_t i = 0; i < a.rows(); ++i)
        for (std::size_t j = 0; j < b.cols(); ++j) {
            c(i, j) = 0;
            for (std::size_t k = 0; k < a.cols(); ++k) c(i, j) += a(i, k) * b(k, j);
        }
}

class Rows {
    std::vector<std::vector<double>> rows_;

  public:
    Rows(int m, int n) {
        for (int i = 0; i < m; ++i) {
            const double *v = doubles(n);
            rows_.emplace_back(v, v + n);
        }
    }
    int height() const { return rows_.size(); }
    const double &at(int r, int c) const { return rows_[r][c]; }
    double &at(int r, int c) { return rows_[r][c]; }
};

void square(const Rows &a, Rows &c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < a.height(); ++i)
        for (int j = 0; j < a.height(); ++j)
            for (int k = 0; k < a.height(); ++k) c.at(i, j) += a.at(i, k) * a.at(k, j);
}

class Pointer {
    int n_;
    double *v_;

  public:
    explicit Pointer(int n) : n_(n), v_(doubles(n * n)) {}
    int order() const { return n_; }
    double *operator[](int r) const {
        assert(r < n_);
        return v_ + r * n_;
    }
};

void apply(const Pointer &a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < a.order(); ++i)
        for (int j = 0; j < a.order(); ++j) y[i] += a[i][j] * x[j];
}

class Pitched {
    int pitch_;
    double *v_;

  public:
    explicit Pitched(int pitch) : pitch_(pitch), v_(doubles(100)) {}
    double &operator()(int r, int c) const { return v_[r * pitch_ + c]; }
};

void in_pairs(int n, const double *a, const Pitched &c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j) {
            c(i, j) = 0;
            for (int k = 0; k + 1 < n; k += 2) c(i, j) += a[i * n + k] * a[k * n + j] + a[i * n + k + 1] * a[k * n + n + j];
        }
}

class Sealed {
    int n_;
    std::vector<double> v_;

  public:
    explicit Sealed(int n, const double *v) : n_(n), v_(v, v + n * n) {}
    int order() const { return n_; }
    double get(int r, int c) const { return v_[r * n_ + c]; }
    void set(int r, int c, double value) { v_[r * n_ + c] = value; }
};

void sealed(const Sealed &a, const Sealed &b, Sealed &c) {
    // expect: refused private-member
    for (int i = 0; i < c.order(); ++i)
        for (int j = 0; j < c.order(); ++j) {
            double s = 0;
            for (int k = 0; k < a.order(); ++k) s += a.get(i, k) * b.get(k, j);
            c.set(i, j, s);
        }
}

struct Base {
    int n = 10;
    double *w = doubles(100);
    virtual double weight(int r, int c) const { return w[r * n + c]; }
};

struct Layer : Base {
    double weight(int r, int c) const override { return r - c; }
    void forward(const double *x, double *y) const {
        // expect: guarded matrix_vector_product
        for (int i = 0; i < n; ++i)
            for (int j = 0; j < n; ++j) y[i] += w[i * n + j] * x[j];
    }
};

void dispatched(const Base &a, const double *x, double *y) {
    // expect: refused no-implementation
    for (int i = 0; i < a.n; ++i)
        for (int j = 0; j < a.n; ++j) y[i] += a.weight(i, j) * x[j];
}

constexpr double at_build_time(const double *x, int n) {
    double s = 0;
    // expect: refused constant-expression
    for (int i = 0; i < n; ++i) s += x[i] * x[i];
    return s;
}

int main() {
    Dense a(10, 10, doubles(100)), c(10, 10, doubles(100));
    multiply(a, a, c), multiply(a, c, c), show(c(3, 4));
    Rows r(9, 9), s(9, 9);
    square(r, s), square(s, s), show(s.at(2, 5));
    apply(Pointer(10), doubles(10), doubles(10));
    in_pairs(9, doubles(81), Pitched(11)), in_pairs(9, doubles(81), Pitched(4));
    Sealed p(10, doubles(100)), q(10, doubles(100));
    sealed(p, p, q), show(q.get(2, 3)), sealed(p, q, q), show(q.get(8, 7));
    Layer layer;
    layer.forward(doubles(10), doubles(10)), dispatched(layer, doubles(10), doubles(10));
    constexpr double unit[] = {1, 2};
    static_assert(at_build_time(unit, 2) == 5, "");
}
