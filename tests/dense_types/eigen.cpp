#include "support.h"
#include <Eigen/Core>

using Eigen::Dynamic;
using Eigen::Index;
using Eigen::MatrixXd;
typedef Eigen::Matrix<double, Dynamic, Dynamic, Eigen::RowMajor> ByRows;
typedef Eigen::Map<Eigen::VectorXd, 0, Eigen::InnerStride<>> Strided;

struct Layer {
    ByRows w;
    const ByRows &weights() const { return w; }
};

void product(const MatrixXd &a, const Layer &layer, Eigen::Map<MatrixXd> *c, Index depth) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < a.rows(); i++)
        for (int j = 0; j < c->cols(); j++) {
            double sum = 0;
            for (Index k = 0; k < depth; k++) sum += a(i, k) * layer.weights().coeff(k, j);
            (*c)(i, j) = sum;
        }
}

void views(const Eigen::Block<MatrixXd> &a, const Eigen::Matrix<double, 1, 20> &x, Strided &y) {
    // expect: guarded matrix_vector_product
    for (Index i = 0; i < a.rows(); i++)
        for (Index j = 0; j < a.cols(); j++) y[i] += a(i, j) * x(0, j);
}

void smooth(const ByRows &in, Eigen::Map<ByRows> &out) {
    // expect: guarded parallel_loop
    for (Index i = 1; i < in.rows() - 1; i++)
        for (Index j = 0; j < in.cols(); j++) out(i, j) = in(i - 1, j) + in(i + 1, j) * in(i, j);
    // expect: refused unknown-call
    for (Index i = 0; i < in.rows(); i++) out(i, 0) = in.row(i).size();
}

int main() {
    MatrixXd a(31, 27);
    Layer layer{ByRows(27, 29)};
    Eigen::Matrix<double, 1, 20> x;
    std::copy_n(doubles(31 * 27), 31 * 27, a.data());
    std::copy_n(doubles(27 * 29), 27 * 29, layer.w.data());
    std::copy_n(doubles(20), 20, x.data());
    Eigen::Map<MatrixXd> c(doubles(31 * 29), 31, 29);
    product(a, layer, &c, std::getenv("OUT_OF_BOUNDS") ? 28 : 27);
    Strided y(doubles(3 * 25), 25, Eigen::InnerStride<>(3));
    views(a.block(2, 3, 25, 20), x, y);
    Eigen::Map<ByRows> out(doubles(27 * 29), 27, 29);
    smooth(layer.w, out);
}
