#pragma once

namespace net {

class Matrix {
public:
    Matrix(int rows, int cols, double *data) : rows_(rows), cols_(cols), data_(data) {}
    int rows() const;
    int cols() const;
    double &operator()(int i, int j);
    double operator()(int i, int j) const;
    double *data() const { return data_; }

private:
    int rows_, cols_;
    double *data_;
};

struct Activation {
    virtual ~Activation() {}
    virtual double apply(const double &v) const = 0;
};

double dot(const double *a, const double *b, int n);
float dot(const float *a, const float *b, int n);
void gemv_then_a_virtual_call(const Activation &f, int m, int n, const double *a, const double *x, double *y);

}  // namespace net
