// Each known instance gets its own call, and all others keep the loop.
// flags: -std=c++11 -Wall -Wextra -Werror
#include "support.h"
#include <complex>
#include <vector>

template <class T> class Matrix {
  public:
    explicit Matrix(int n) : n_(n), v_(n * n) {
        const double *values = doubles(n * n);
        for (int i = 0; i < n * n; ++i) v_[i] = T(9 * values[i]);
    }
    int order() const { return n_; }
    T &operator()(int r, int c) { return v_[r * n_ + c]; }
    const T &operator()(int r, int c) const { return v_[r * n_ + c]; }
    Matrix operator*(const Matrix &right) const;

  private:
    int n_;
    std::vector<T> v_;
};

template <class U> Matrix<U> Matrix<U>::operator*(const Matrix &right) const {
    Matrix product(n_);
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n_; ++i)
        for (int j = 0; j < n_; ++j) {
            U sum = U();
            for (int k = 0; k < n_; ++k) sum += (*this)(i, k) * right(k, j);
            product(i, j) = sum;
        }
    return product;
}

struct Hilbert {
    int order() const { return 10; }
    double operator()(int r, int c) const { return 1.0 / (r + c + 1); }
};

template <class M> void apply(const M &a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < a.order(); ++i)
        for (int j = 0; j < a.order(); ++j) y[i] += a(i, j) * x[j];
}

template <int Step, typename T> T strided(int n, const T *x) {
    T s = 0;
    // expect: guarded dot_product
    for (int i = 0; i < n; ++i) s += x[i * Step] * x[i];
    return s;
}

struct Tropical {
    double v;
    Tropical(double value = -9) : v(value) {}
    Tropical operator*(Tropical o) const { return v + o.v; }
    void operator+=(Tropical o) { v = o.v > v ? o.v : v; }
};

int main() {
    show((Matrix<double>(10) * Matrix<double>(10))(3, 4));
    showf((Matrix<float>(10) * Matrix<float>(10))(3, 4));
    showi((Matrix<int>(10) * Matrix<int>(10))(3, 4));
    show((Matrix<std::complex<double>>(10) * Matrix<std::complex<double>>(10))(3, 4).real());
    show((Matrix<Tropical>(10) * Matrix<Tropical>(10))(3, 4).v);
    apply(Matrix<double>(10), doubles(10), doubles(10)), apply(Hilbert(), doubles(10), doubles(10));
    show(strided<2>(50, doubles(100))), show(strided<1>(50, doubles(100))), showi(strided<2>(50, ints(100)));
}
