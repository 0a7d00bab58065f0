/* A product of C++ matrices that keep a std::vector behind operator().
 *
 * direct: gemm
 * size: 1000
 * goal: share 0.85
 */
#include <algorithm>
#include <cstddef>
#include <vector>

#include "problem.h"

class Matrix {
public:
    Matrix() = default;
    Matrix(std::size_t rows, std::size_t cols, const double *from)
        : rows_(rows), cols_(cols), data_(from, from + rows * cols) {}

    std::size_t rows() const { return rows_; }
    std::size_t cols() const { return cols_; }
    double &operator()(std::size_t i, std::size_t j) { return data_[i * cols_ + j]; }
    double operator()(std::size_t i, std::size_t j) const { return data_[i * cols_ + j]; }
    void copy_to(double *to) const { std::copy(data_.begin(), data_.end(), to); }

private:
    std::size_t rows_ = 0, cols_ = 0;
    std::vector<double> data_;
};

void multiply(const Matrix &a, const Matrix &b, Matrix &c)
{
    for (std::size_t i = 0; i < a.rows(); i++)
        for (std::size_t j = 0; j < b.cols(); j++) {
            double sum = 0;
            for (std::size_t k = 0; k < a.cols(); k++)
                sum += a(i, k) * b(k, j);
            c(i, j) = sum;
        }
}

static Matrix left, right, result;

void load(const problem *p)
{
    left = Matrix(p->n, p->n, p->a);
    right = Matrix(p->n, p->n, p->b);
    result = Matrix(p->n, p->n, p->c);
}

void run(const problem *)
{
    multiply(left, right, result);
}

void store(const problem *p)
{
    result.copy_to(p->c);
}
