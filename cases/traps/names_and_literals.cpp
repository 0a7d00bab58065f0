// What is printed for a name or a literal means what was written.
#include "support.h"
#include <array>

constexpr double operator""_km(long double v) { return v * 1000; }
struct Shared {
    static double k;
    enum { E = 2 };
    static double get() { return 3; }
};
double Shared::k = 2;

namespace detail {
constexpr int N = 2;
enum { E = 3 };
inline double scaled(double v) { return N * v; }
}
namespace app {
using detail::E, detail::N, detail::scaled;
namespace detail { constexpr int N = 7, E = 8; }
void add(int n, double *y, const double *x) {
    // expect: guarded axpy
    for (int i = 0; i < n; i++) y[i] += scaled(x[i]);
    // expect: guarded axpy
    for (int i = 0; i < n; i++) y[i] += N * E * x[i];
}
}

namespace units { constexpr int N = 4; }
double in_units(double v) { return units::N * v; }

int main() {
    double *x = doubles(40), *y = doubles(40);
    int n = opaque(40), c = 0;
    Shared s[3];
    std::array<double, 3> w{0, 1, 2};
    app::add(n, y, x);
    // expect: guarded axpy
    for (int i = 0; i < n; i++) y[i] += 1.5_km * x[i];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) y[i] += s[c++ % 3].k * x[i];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) y[i] += s[c++ % 3].E * x[i];
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) y[i] += s[c++ % 3].get() * x[i];
    // expect: guarded axpy
    for (int i = 0; i < n; i++) y[i] += s[1].get() * s[2].k * x[i];
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) y[i] += (std::get<0>(w) ? 2 : 3) * x[i];
    struct units { enum { N = 9 }; };
    // expect: refused unknown-call
    for (int i = 0; i < n; i++) y[i] += in_units(x[i]);
    showi(c);
}
