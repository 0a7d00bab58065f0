// A product behind a class and its accessors.
#include <cstdio>
#include <vector>

class Matrix {
public:
    Matrix(int rows, int columns, double value = 0)
        : rows_(rows), columns_(columns), data_(rows * columns, value) {}

    double &operator()(int i, int j) { return data_[i * columns_ + j]; }
    const double &operator()(int i, int j) const { return data_[i * columns_ + j]; }
    int rows() const { return rows_; }
    int columns() const { return columns_; }

private:
    int rows_, columns_;
    std::vector<double> data_;
};

Matrix operator*(const Matrix &a, const Matrix &b)
{
    Matrix c(a.rows(), b.columns());
    for (int i = 0; i < a.rows(); i++)
        for (int k = 0; k < a.columns(); k++)
            for (int j = 0; j < b.columns(); j++)
                c(i, j) += a(i, k) * b(k, j);
    return c;
}

int main()
{
    Matrix c = Matrix(200, 300, 2) * Matrix(300, 100, 3);
    std::printf("%.0f\n", c(7, 9));
}
