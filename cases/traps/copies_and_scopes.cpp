// A temporary is not the object that it was copied from, and a name may be hidden from afar.
#include "support.h"
#include <array>
#include <numeric>

struct Field {
    double *v;
    double get(int i) const { return v[i]; }
    const double &at(int i) const { return v[i]; }
    void set(int i, double x) { v[i] = x; }
};

static double swap_in(const double &old, double &place, double now) { place = now; return old; }

double temporaries(int n, Field f, const double *t, const float *narrow) {
    double s = 0;
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) { const auto &old = f.get(i); f.set(i, t[i]); s += old * t[i]; }
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) { const auto &now = f.at(i); f.set(i, 2 * t[i]); s += now * t[i]; }
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) { auto &&old = +f.v[i]; f.set(i, 3 * t[i]); s += old * t[i]; }
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) { const double &old = double(f.v[i]); f.v[i] = t[i]; s += old * t[i]; }
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) { double w = t[i]; s += swap_in(f.get(i), f.v[i], 5 * w) * w; }
    // expect: guarded dot_product
    for (int i = 0; i < n; i++) { double w = t[i]; s += swap_in(f.at(i), f.v[i], 6 * w) * w; }
    // expect: refused no-implementation
    for (int i = 0; i < n; i++) { const double &wide = narrow[i]; s += wide; }
    return s;
}

typedef std::array<double, 40> Row;
static Row copy_of(const Row &row) { return row; }

double over_a_copy(Row &row) {
    double s = 0;
    // expect: refused unsupported-construct
    for (double v : copy_of(row)) { row[39] = 0; s += v; }
    return s;
}

static double scale = 2;
static double scaled(double v) { return scale * v; }

double hidden(int n, const double *x) {
    double scale = 10;
    auto outer = [&] {
        auto inner = [&] {
            double s = 0;
            // expect: refused unknown-call
            for (int i = 0; i < n; i++) s += scaled(x[i]);
            return s;
        };
        return inner();
    };
    // expect: refused unknown-call
    return outer() + std::accumulate(x, x + n, 0.0, [](double s, double v) { return s + scaled(v); }) / scale;
}

double hidden_by_a_capture(int n, const double *x) {
    return [&, scale = 7.0] {
        double s = scale;
        // expect: refused unknown-call
        for (int i = 0; i < n; i++) s += scaled(x[i]);
        return s;
    }();
}

template <int N> struct Bank { static double v[40]; };
template <int N> double Bank<N>::v[40];
template <class... T> static double product(T... factors) { return (factors * ...); }
template <class F> static double applied(F f, double v) { return f(v); }

struct Base { double gain = 2; };
struct Derived : Base { double gain = 3; };
#define BASE_GAIN(d) d.Base::gain
#define BITS(v) ((const long &)v)

double one_name_for_two(int n, const double *x, const double *y, Derived &d) {
    double s = 0;
    // expect: proved dot_product
    for (int i = 0; i < n; i++) s += Bank<1>::v[i] * Bank<2>::v[i];
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) s += product(x[i], y[i]);
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) s += BASE_GAIN(d) * x[i];
    auto twice = [](double v) { return 2 * v; };
    auto thrice = [](double v) { return 3 * v; };
    // expect: guarded reduction
    for (int i = 0; i < n; i++) s += applied(twice, x[i]);
    // expect: guarded reduction
    for (int i = 0; i < n; i++) s += applied(thrice, y[i]);
    long bits = 3;
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) s += BITS(bits) * x[i];
    return s;
}

enum { LENGTH = 40 };
static double gain(double v) { return 2 * v; }
[[gnu::always_inline]] inline double same(double v) { return v; }
[[gnu::weak]] double replaceable(double v) { return v; }

double from_the_top(const double *x, const double *y) {
    const int LENGTH = 20;
    auto gain = [](double v) { return 3 * v; };
    double s = gain(LENGTH);
    // expect: proved dot_product
    for (int i = 0; i < ::LENGTH; i++) s += same(x[i]) * y[i];
    // expect: guarded reduction
    for (int i = 0; i < ::LENGTH; i++) s += ::gain(x[i]);
    // expect: refused unknown-call
    for (int i = 0; i < ::LENGTH; i++) s += replaceable(x[i]);
    return s;
}

int main() {
    double *x = doubles(40), *y = doubles(40);
    show(temporaries(40, Field{doubles(40)}, x, floats(40)));
    Row row;
    row.fill(1.5);
    show(over_a_copy(row));
    show(hidden(40, x)), show(hidden_by_a_capture(40, x));
    watch(Bank<1>::v, 40), watch(Bank<2>::v, 40);
    show(from_the_top(x, y));
    Derived d;
    show(one_name_for_two(40, x, y, d));
}
