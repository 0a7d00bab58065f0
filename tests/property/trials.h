/* The inputs of the generated functions, and the types and accessors that they share. */
#ifndef TRIALS_H
#define TRIALS_H

/* No subscript reaches ROWS, and no stride exceeds WIDTH. As much room lies before the data as
 * after it, so that negative strides and the near misses stay in bounds. */
enum { ROWS = 18, WIDTH = 32 };

typedef struct { void *data, *rows; int stride; } operand;
typedef struct {
    int m, n, p, shift, mode;
    double alpha, beta;
    operand a, b, c, bias;
} trial;

#ifdef __cplusplus
extern "C"
#endif
void run_trials(int number, void (*function)(const trial *), int element_size, int least_size,
                int negative_strides);

#define AT(x, stride, row, column) (x)[(row) * (stride) + (column)]

typedef struct { double *data; int stride; } double_matrix;
typedef struct { float *data; int stride; } float_matrix;

static inline double *double_cell(const double_matrix *x, int r, int c) { return &x->data[r * x->stride + c]; }
static inline float *float_cell(const float_matrix *x, int r, int c) { return x->data + r * x->stride + c; }
static inline double double_get(const double_matrix *x, int r, int c) { return x->data[r * x->stride + c]; }
static inline float float_get(const float_matrix *x, int r, int c) { return *float_cell(x, r, c); }

#ifdef __cplusplus
#include <string.h>
#include <vector>

template <class T> class Matrix {
  public:
    Matrix(const T *from, int stride) : stride_(stride), v_(from, from + ROWS * WIDTH) {}
    T &operator()(int r, int c) { return v_[r * stride_ + c]; }

  private:
    int stride_;
    std::vector<T> v_;
};

/* Each lends an operand as a container for the length of a call, and then copies it back. */
template <class T> struct Flat {
    T *data;
    std::vector<T> copy;
    Flat(operand x) : data((T *)x.data), copy(data, data + ROWS * WIDTH) {}
    std::vector<T> &lend() { return copy; }
    ~Flat() { memcpy(data, &copy[0], ROWS * WIDTH * sizeof(T)); }
};

template <class T> struct Owned {
    T *data;
    Matrix<T> copy;
    Owned(operand x) : data((T *)x.data), copy(data, x.stride) {}
    Matrix<T> &lend() { return copy; }
    ~Owned() { memcpy(data, &copy(0, 0), ROWS * WIDTH * sizeof(T)); }
};

template <class T> struct Nested {
    T *data;
    std::vector<std::vector<T>> copy;
    Nested(operand x) : data((T *)x.data), copy(ROWS) {
        for (int r = 0; r < ROWS; r++) copy[r].assign(data + r * WIDTH, data + (r + 1) * WIDTH);
    }
    std::vector<std::vector<T>> &lend() { return copy; }
    ~Nested() {
        for (int r = 0; r < ROWS; r++) memcpy(data + r * WIDTH, &copy[r][0], WIDTH * sizeof(T));
    }
};
#endif
#endif
