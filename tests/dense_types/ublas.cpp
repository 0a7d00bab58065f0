#include "support.h"
#include <boost/numeric/ublas/matrix.hpp>
#include <boost/numeric/ublas/vector.hpp>

namespace ublas = boost::numeric::ublas;
typedef ublas::matrix<double> ByRows;
typedef ublas::matrix<double, ublas::column_major> ByColumns;

void product(const ByRows &a, const ByColumns &b, ByRows &c) {
    // expect: guarded matrix_matrix_product
    for (unsigned i = 0; i < a.size1(); i++)
        for (unsigned j = 0; j < b.size2(); j++) {
            c(i, j) = 0;
            for (unsigned k = 0; k < a.size2(); k++) c(i, j) += a(i, k) * b(k, j);
        }
}

void squares(const ublas::bounded_matrix<double, 40, 40> &a, ublas::vector<double> &y) {
    // expect: guarded parallel_loop
    for (std::size_t i = 0; i < y.size(); i++) y[i] = 1 / (2 + a(i, 3) * a(3, i));
}

template <class Matrix> Matrix filled(int height, int width) {
    Matrix m(height, width);
    std::copy_n(doubles(height * width), height * width, m.data().begin());
    return m;
}

int main() {
    ByRows c(31, 29, 0.5);
    product(filled<ByRows>(31, 27), filled<ByColumns>(27, 29), c);
    std::for_each(c.data().begin(), c.data().end(), show);
    ublas::vector<double> y(30, 0.0), longer(33, 0.0);
    const auto a = filled<ublas::bounded_matrix<double, 40, 40>>(32, 35);
    squares(a, y);
    try {
        squares(a, longer);
    } catch (const ublas::bad_index &) {
        showi(1);
    }
    std::for_each(y.begin(), y.end(), show);
    std::for_each(longer.begin(), longer.end(), show);
}
