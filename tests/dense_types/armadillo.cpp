#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_OPENMP
#define ARMA_DONT_USE_HDF5
#include "support.h"
#include <armadillo>

using arma::uword;

void product(const arma::mat &a, const arma::subview<double> &b, arma::mat &c, uword depth) {
    // expect: guarded matrix_matrix_product
    for (uword j = 0; j < c.n_cols; j++)
        for (uword k = 0; k < depth; k++)
            for (uword i = 0; i < c.n_rows; i++) c(i, j) += a(i, k) * b.at(k, j);
}

void slices(const arma::cube &q, const arma::vec::fixed<9> &weight, arma::vec &y) {
    // expect: guarded parallel_loop
    for (uword s = 0; s < q.n_slices; s++)
        for (int i = 0; i < 9; i++) y[s] += weight(i) / (3 + q(i, 1, s));
}

int main() {
    arma::mat a(doubles(31 * 27), 31, 27, false), b(doubles(40 * 40), 40, 40, false);
    arma::mat c(doubles(31 * 29), 31, 29, false);
    product(a, b.submat(2, 3, 29, 31), c, 27);
    try {
        product(a, b.submat(2, 3, 29, 31), c, 28);  // the first column of c is updated
    } catch (const std::logic_error &) {
        showi(1);
    }
    arma::vec y(doubles(50), 50, false);
    slices(arma::cube(doubles(9 * 2 * 50), 9, 2, 50, false), arma::vec::fixed<9>(doubles(9)), y);
}
