#include "matrix.h"

Matrix Matrix::identity(int size) {
    Matrix result(size, size);
    for (int i = 0; i < size; i++)
        result(i, i) = 1.0;
    return result;
}

void Matrix::set_product(const Matrix &left, const Matrix &right) {
    for (int i = 0; i < rows_; i++)
        for (int j = 0; j < columns_; j++) {
            double sum = 0.0;
            for (int k = 0; k < left.columns_; k++)
                sum += left(i, k) * right(k, j);
            (*this)(i, j) = sum;
        }
}

void Matrix::add(double factor, const Matrix &other) {
    for (int i = 0; i < rows_ * columns_; i++)
        values_[i] += factor * other.values_[i];
}

double Matrix::dot(const Matrix &other) const {
    double sum = 0.0;
    for (int i = 0; i < rows_ * columns_; i++)
        sum += values_[i] * other.values_[i];
    return sum;
}
