// goal: matrix_matrix_r
#include "support.h"
#include <vector>

using Table = std::vector<std::vector<double>>;

Table multiply(const Table &a, const Table &b) {
    Table c(a.size(), std::vector<double>(b[0].size(), 0.0));
    // expect: guarded matrix_matrix_product
    for (std::size_t i = 0; i < a.size(); ++i)
        for (std::size_t j = 0; j < b[0].size(); ++j)
            for (std::size_t k = 0; k < b.size(); ++k) c[i][j] += a[i][k] * b[k][j];
    return c;
}

static Table table(int height, int width) {
    Table made(height, std::vector<double>(width));
    for (auto &row : made) {
        double *values = doubles(width);
        row.assign(values, values + width);
    }
    return made;
}

int main() {
    for (auto &row : multiply(table(17, 21), table(21, 19)))
        for (double value : row) show(value);
}
