// New code may call an accessor only with subscripts that its checks accept.
// flags: -Wall -Wextra -Werror
#include "support.h"
#include <cassert>
#include <cstdio>
#include <vector>

class FromOne {
    double **rows_;
    int m_, n_;

  public:
    FromOne(int m, int n) : rows_(new double *[m + 1]), m_(m), n_(n) {
        double *all = doubles((m + 1) * (n + 1));
        for (int i = 0; i <= m; i++) rows_[i] = all + i * (n + 1);
    }
    ~FromOne() { delete[] rows_; }
    int rows() const { return m_; }
    int cols() const { return n_; }
    double &operator()(int i, int j) {
        assert(i >= 1 && i <= m_ && j >= 1 && j <= n_);
        return rows_[i][j];
    }
};

void from_one(FromOne &a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 1; i <= a.rows(); i++)
        for (int j = 1; j <= a.cols(); j++) y[i] += a(i, j) * x[j];
}

class Reporting {
    double *cells_;
    int m_, n_;

  public:
    Reporting(int m, int n) : cells_(doubles(m * n + 1)), m_(m), n_(n) {}
    int rows() const { return m_; }
    int cols() const { return n_; }
    double &operator()(int i, int j) {
        assert(cells_);
        if (i >= 0 && i < m_ && j >= 0 && j < n_) return cells_[i * n_ + j];
        std::printf("no element %d, %d\n", i, j);
        return cells_[0];
    }
};

void reporting(int m, Reporting &a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < a.cols(); j++) y[i] += a(i, j) * x[j];
}

class Converting {
    double *rows_[20];

  public:
    Converting() {
        double *all = doubles(400);
        for (int i = 0; i < 20; i++) rows_[i] = all + 20 * i;
    }
    double *operator[](int i) { return rows_[i]; }
    operator double **() { return rows_; }
};

void converting(int n, Converting &a, const double *x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j];
}

double dot(std::vector<double> u, std::vector<double> v) {
    double s = 0;
    // expect: proved dot_product
    for (std::size_t i = 0; i < u.size(); i++) s += u[i] * v[i];
    return s;
}

void by_value(const std::vector<std::vector<double>> &a, std::vector<double> x, double *y) {
    // expect: guarded matrix_vector_product
    for (std::size_t i = 0; i < a.size(); i++) y[i] = dot(a[i], x);
}

int main() {
    FromOne one(20, 12), none(3, 0);
    from_one(one, doubles(21), doubles(21));
    from_one(none, doubles(21), doubles(21));
    Reporting full(20, 12), empty(0, 0);
    reporting(20, full, doubles(12), doubles(21));
    reporting(21, full, doubles(12), doubles(21));
    reporting(0, empty, doubles(12), doubles(21));
    Converting square;
    converting(20, square, doubles(20), doubles(20));
    const double *x = doubles(20);
    const std::vector<double> row(x, x + 20);
    by_value({12, row}, row, doubles(12));
    show(dot(row, row));
}
