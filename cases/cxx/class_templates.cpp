// Operands behind member templates, static bases, readers made on the spot and arrays of structs.
#include "support.h"
#include <cstddef>

template <typename T, std::size_t M, std::size_t N> class Grid {
    T cell[M][N]{};
public:
    T &operator()(std::size_t i, std::size_t j) { return cell[i][j]; }
    const T &operator()(std::size_t i, std::size_t j) const { return cell[i][j]; }
    template <std::size_t P> void multiply(const Grid<T, N, P> &b, Grid<T, M, P> &c) const {
        // expect: guarded matrix_matrix_product
        for (std::size_t i = 0; i < M; i++)
            for (std::size_t j = 0; j < P; j++)
                for (std::size_t k = 0; k < N; k++) c(i, j) += cell[i][k] * b(k, j);
    }
};

template <class Derived> struct Cursor {
    double *first;
    long step;
    explicit Cursor(const Derived &d) : first(d.values), step(d.height) {}
    double &at(long i, long j) const { return first[i + j * step]; }
};
template <class Derived> struct Base {
    const Derived &derived() const { return static_cast<const Derived &>(*this); }
    long rows() const { return static_cast<const Derived *>(this)->height; }
    double &operator()(long i, long j) const { return Cursor<Derived>(derived()).at(i, j); }
};
struct Dense : Base<Dense> {
    double *values;
    long height, width;
    Dense(long h, long w) : values(doubles(h * w)), height(h), width(w) {}
};

void static_base(const Dense &a, const Dense &b, Dense *c) {
    // expect: guarded matrix_matrix_product
    for (long j = 0; j < b.width; j++)
        for (long k = 0; k < b.rows(); k++)
            for (long i = 0; i < a.rows(); i++) (*c)(i, j) += a(i, k) * b(k, j);
}

template <typename T> class Column {
    unsigned n;
    T *v;
public:
    Column(unsigned count) : n(count), v(doubles(count)) {}
    T &operator[](const unsigned &i) { return v[i]; }
    const T &operator[](const unsigned &i) const { return v[i]; }
    unsigned size() const { return n; }
};
template <typename T> class Rows {
    unsigned n, m;
    T **v;
public:
    Rows(unsigned h, unsigned w) : n(h), m(w), v(rows(h, w)) {}
    T *operator[](const unsigned &i) { return v[i]; }
    const T *operator[](const unsigned &i) const { return v[i]; }
    unsigned ncols() const { return m; }
};

void subscripts_by_reference(Column<double> &y, const Rows<double> &a, const Column<double> &x) {
    int m = y.size(), n = a.ncols();
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += a[i][j] * x[j];
        y[i] = sum;
    }
}

struct Neuron { double output, bias, weights[40]; };
struct Link { double weight, change; };

void members(int m, int n, Neuron *next, const Neuron *before, const Link *links) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) {
        next[i].output = 0;
        for (int j = 0; j < n; j++) next[i].output += next[i].weights[j] * before[j].output;
    }
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            const Link link = links[i * n + j];
            next[i].bias += link.change * before[j].bias;
        }
}

static Grid<double, 37, 41> a;
static Grid<double, 41, 29> b;
static Grid<double, 37, 29> c;

int main() {
    watch(&a(0, 0), 37 * 41), watch(&b(0, 0), 41 * 29), watch(&c(0, 0), 37 * 29);
    a.multiply(b, c);
    Dense f(opaque(31), 27), g(27, 29), h(31, 29);
    static_base(f, g, &h);
    Column<double> y(opaque(30)), x(50);
    subscripts_by_reference(y, Rows<double>(30, 50), x);
    members(opaque(20), 33, (Neuron *)doubles(42 * 20), (Neuron *)doubles(42 * 33), (Link *)doubles(2 * 20 * 33));
}
