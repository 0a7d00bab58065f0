#ifndef MATRIX_H
#define MATRIX_H

/* A small matrix whose size is known only at run time. */
class Matrix {
public:
    Matrix(int rows, int columns) : rows_(rows), columns_(columns), values_() {}
    double &operator()(int row, int column) { return values_[row * columns_ + column]; }
    double operator()(int row, int column) const { return values_[row * columns_ + column]; }

    static Matrix identity(int size);
    void set_product(const Matrix &left, const Matrix &right);
    void add(double factor, const Matrix &other);
    double dot(const Matrix &other) const;

private:
    int rows_, columns_;
    double values_[16];
};

#endif
