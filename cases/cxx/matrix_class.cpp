// goal: matrix_matrix_r
#include "support.h"
#include <vector>

class Matrix {
  public:
    Matrix(int rows, int cols) : rows_(rows), cols_(cols), cells_(rows * cols) {}
    Matrix(int rows, int cols, const double *v) : rows_(rows), cols_(cols), cells_(v, v + rows * cols) {}
    int cols() const { return cols_; }
    double &operator()(int r, int c) { return cells_[r * cols_ + c]; }
    double operator()(int r, int c) const { return cells_[r * cols_ + c]; }

    Matrix operator*(const Matrix &right) const {
        Matrix product(rows_, right.cols());
        // expect: proved matrix_matrix_product
        for (int r = 0; r < rows_; ++r)
            for (int c = 0; c < right.cols(); ++c)
                for (int t = 0; t < cols_; ++t) product(r, c) += (*this)(r, t) * right(t, c);
        return product;
    }

  private:
    int rows_, cols_;
    std::vector<double> cells_;
};

int main() {
    const Matrix c = Matrix(17, 21, doubles(17 * 21)) * Matrix(21, 19, doubles(21 * 19));
    for (int i = 0; i < 17 * 19; i++) show(c(i / 19, i % 19));
}
