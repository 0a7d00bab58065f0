// at() throws part-way through; what was written up to then is observable.
#include "support.h"
#include <stdexcept>
#include <vector>

void apply(int n, const std::vector<double> &a, const std::vector<double> &x, double *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j) y[i] += a.at(i * n + j) * x.at(j);
}

int main() {
    double *values = doubles(400);
    apply(9, std::vector<double>(values, values + 81), std::vector<double>(values, values + 9), doubles(9));
    try {
        apply(20, std::vector<double>(values, values + 250), std::vector<double>(values, values + 20), doubles(20));
    } catch (const std::out_of_range &) {
        showi(1);
    }
}
