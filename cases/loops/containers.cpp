#include "support.h"
#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

class Grid {
    std::size_t rows_, columns_;
    std::vector<float> cells_;

public:
    Grid(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), cells_(rows * columns, 1) {}
    std::size_t rows() const { return rows_; }
    std::size_t columns() const { return columns_; }
    float &operator()(std::size_t i, std::size_t j) { return cells_[i * columns_ + j]; }
    const float &operator()(std::size_t i, std::size_t j) const { return cells_[i * columns_ + j]; }
};

void wave(const Grid &from, Grid &to, bool local) {
    // expect: guarded parallel_loop
    for (std::size_t i = 0; i < to.rows(); i++)
        for (std::size_t j = 0; j < to.columns(); j++)
            to(i, j) = std::max(std::sin(from(i, j) * i + j), local ? 0.1f : std::abs(-0.2f));
}

void braced_start(std::vector<double> &values, int n) {
    // expect: guarded parallel_loop
    for (int i = {0}; i < n; i++) values[i] += i;
}

void squash(std::vector<double> &values) {
    // expect: guarded parallel_loop
    for (double &value : values) value = 1 / (1 + std::exp(-value));
}

template <class T> T energy(const std::vector<T> &values) {
    T sum = 0;
    // expect: guarded parallel_loop
    for (std::size_t i = 0; i < values.size(); i++) sum += std::pow(values[i], 3) - values[i];
    return sum;
}

template <int Power = 1> double raised(double v) { return std::pow(v, Power); }

void cube(std::vector<double> &values) {
    // expect: guarded parallel_loop
    for (double &value : values) value += raised<3>(value);
}

void ramp(std::vector<double> &values) {
    thread_local double slope;
    slope = values[0];
    // expect openmp: refused unsupported-construct
    // expect cuda opencl: guarded parallel_loop
    for (std::size_t i = 0; i < values.size(); i++) values[i] += std::sin(slope * i);
}

std::complex<double> phases(int n, const double *x) {
    std::complex<double> sum = 1, turn(0, 1);
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: guarded split_loop
    for (int i = 0; i < n; i++) sum += turn * std::sin(x[i]);
    return sum;
}

long whole_sides(const std::vector<double> &volumes) {
    std::vector<double> sides(volumes.size());
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (std::size_t i = 0; i < volumes.size(); i++) sides[i] = std::cbrt(volumes[i]);
    std::vector<int> whole(sides.begin(), sides.end());
    return whole.back();
}

int main() {
    Grid one(13, 17), other(13, 17);
    double *data = doubles(99);
    std::vector<double> values(data, data + 99);
    wave(one, other, true), wave(other, one, false), wave(one, one, false), squash(values);
    braced_start(values, values.size());
    cube(values), ramp(values), showi(whole_sides({8, 27, 3375}));
    for (int i = 0; i < 13; i++) showf(one(i, i + 4)), show(values[7 * i]);
    show(energy(values)), show(std::abs(phases(99, data)));
}
