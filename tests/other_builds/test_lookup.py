"""In another build a name leads to another declaration."""

import pytest

from tests.programs import library_calls

INSTANCES = """
#include "support.h"
#include <numeric>
#include <type_traits>
#include <vector>
#ifndef N
#define N 12
#endif
#ifndef REAL
#define REAL double
#endif
typedef REAL real;
constexpr bool is_wide = N > 12;
template <int R, int C> struct Fixed {
    static constexpr int width = C;
    enum { HEIGHT = R };
    double d[R * C];
    Fixed() { for (int i = 0; i < R * C; i++) d[i] = opaque(i % 7); }
    double &operator()(int i, int j) { return d[i * C + j]; }
    int size() const { return C; }
};
template <int K> struct Net { Fixed<K, K> weights; };
template <int C = N> struct Square : Fixed<C, C> {};
template <class T> struct Vector {
    using value_type = T;
    std::vector<T> d = std::vector<T>(40, 3);
    T &operator[](int i) { return d[i]; }
};
template <class T> class Closed {
    std::vector<T> d = std::vector<T>(40, 3);
  public:
    T &operator[](int i) { return d[i]; }
};
template <class T> struct Traits { static double scale() { return 2; } };
template <> struct Traits<float> { static double scale() { return 5; } };
template <int K = 1> double times(double v) { return K * v; }
template <int K> int length(double (&)[K]) { return K; }
double pick(float) { return 2; }
double pick(double) { return 3; }
template <class T> void shift(T *y, const T *x) {
    for (int i = 0; i < 12; i++)
        if constexpr (is_wide) y[i] += 2 * x[11 - i];
        else y[i] += 2 * x[i];
}
#define EACH(i, n) for (int i = 0; i < (n); i++)

int main() {
    const int n = N;
    double *x = doubles(40), *y = doubles(40), few[N];
    REAL unit = 1, *own = new REAL[40]();
    auto *deduced = own;
    Fixed<N, N> spare, a;
    Net<n> net;
    Square<> square;
    Vector<real> v;
    Vector<REAL> w;
    Closed<real> closed;
    Vector<REAL>::value_type *member = own;
    own[20] = 4;
    EACH(i, N) EACH(j, N) y[i] += a(i, j) * x[j];
    EACH(i, N) EACH(j, N) y[i] += net.weights(i, j) * x[j];
    EACH(i, N) EACH(j, N) y[i] += square(i, j) * x[j];
    EACH(i, a.size()) y[i] += 2 * x[i];
    EACH(i, a.width) y[i] += 2 * x[i];
    EACH(i, 40) y[i] += Fixed<N, 1>::HEIGHT * x[i];
    EACH(i, length(few)) y[i] += 2 * x[i];
    EACH(i, 40) y[i] += times<N>(x[i]);
    shift(y, x);
    EACH(i, 40) y[i] += 2 * v[i];
    EACH(i, 40) y[i] += 2 * w.d[i];
    EACH(i, 40) y[i] += 2 * deduced[i];
    EACH(i, 40) y[i] += Traits<REAL>::scale() * x[i];
    EACH(i, 40) y[i] += pick(unit) * x[i];
    EACH(i, 40) y[i] += (1 + std::is_same<real, float>::value) * x[i];
    EACH(i, 40) y[i] += 2 * closed[i];
    show(std::inner_product(own, own + 40, x, 0.0));
    EACH(i, 40) y[i] += 2 * member[i];
    delete[] own;
}
"""


@pytest.mark.parametrize("other", ["-DREAL=float", "-DN=14"])
def test_instances_and_overloads_follow_the_build(both, source, other):
    result, ran = both(source(INSTANCES, "input.cpp"), build_flags=[other])
    assert sum(verdict.status != "refused" for verdict in result.verdicts) == 18
    assert len(ran.regions_reached) == 9


POLICIES = """
#include "support.h"
struct Rows { static int at(int i, int j) { return i * 12 + j; } };
struct Columns { static int at(int i, int j) { return j * 12 + i; } };
namespace si { const double g = 9.8; }
namespace cgs { const double g = 980; }
#ifndef LAYOUT
#define LAYOUT Rows
#endif
#ifdef OTHER
using Branch = Columns;
namespace units = cgs;
#else
using Branch = Rows;
namespace units = si;
#endif
using Alias = LAYOUT;
template <class L> struct Matrix {
    double *p;
    double &operator()(int i, int j) { return p[L::at(i, j)]; }
};

int main() {
    double *a = doubles(144), *x = doubles(12), *y = doubles(12);
    Matrix<LAYOUT> m{a};
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) y[i] += m(i, j) * x[j];
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) y[i] += a[Alias::at(i, j)] * x[j];
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) y[i] += a[Branch::at(i, j)] * x[j];
    for (int i = 0; i < 12; i++) y[i] += units::g * x[i];
}
"""


@pytest.mark.parametrize(
    ("other", "routines"), [([], {"cblas_dgemv"}), (["-DLAYOUT=Columns", "-DOTHER"], set())]
)
def test_a_build_may_pick_another_class_or_namespace(both, source, other, routines):
    _, ran = both(source(POLICIES, "input.cpp"), build_flags=other)
    assert set(library_calls(ran)) == routines


CLASSES = """#include <complex>
#include <deque>
#include <vector>
#include "support.h"
struct Forward { double *p; double &operator[](int i) { return p[i]; } };
struct Backward { double *q; double &operator[](int i) { return q[39 - i]; } };
#ifdef OTHER
using List = std::deque<double>;
using Numbers = std::vector<float>;
using View = Backward;
using number = std::complex<double>;
#else
using List = std::vector<double>;
using Numbers = std::vector<double>;
using View = Forward;
using number = double;
#endif
#ifndef SEQUENCE
#define SEQUENCE std::vector
#endif
struct Derived : View {};
#define EACH for (int i = 0; i < 40; i++)

int main() {
    double *x = doubles(40), *y = doubles(40);
    List list(x, x + 40);
    SEQUENCE<double> sequence(x, x + 40);
    auto deduced = list;
    Derived derived{{x}};
    Numbers numbers(40, 3);
    number a[40] = {1, 2, 3}, b[40] = {4, 5, 6};
    EACH y[i] += 2 * list[i];
    EACH y[i] += 2 * sequence[i];
    EACH y[i] += 2 * deduced[i];
    EACH y[i] += 2 * derived[i];
    EACH y[i] += 2 * numbers[i];
    EACH a[i] += 2.0 * b[i];
    show(std::abs(a[1]));
}
"""


def test_new_code_compiles_where_an_object_has_another_class(builds_of, source):
    result, run = builds_of(source(CLASSES, "input.cpp"), "cblas")
    assert [each.status for each in result.verdicts] == ["refused"] * 4 + ["guarded"] * 2
    assert not run("-DOTHER", "-DSEQUENCE=std::deque").regions_reached


METHODS = """#include "support.h"
struct Plain {
    int n;
    double *p;
    Plain(int size) : n(size), p(doubles(size)) {}
    void add(const Plain &x) { for (int i = 0; i < n; i++) p[i] += 2 * x.p[i]; }
#ifdef OTHER
    Plain(Plain &&);
    Plain &operator=(Plain &&);
#endif
};
#ifdef OTHER
Plain::Plain(Plain &&from) : n(from.n), p{from.p} { from.p = 0; }
Plain &Plain::operator=(Plain &&from) { p = from.p; return *this; }
#endif

struct Base { double *q = doubles(40); };
struct Hiding : Base {
#ifdef OTHER
    Hiding() : Base(), q(new float[40]()) {}
    float *q;
#endif
    void add(const double *x) { for (int i = 0; i < 40; i++) q[i] += 2 * x[i]; }
};

struct Outer { double *r = doubles(40); };
namespace inner {
#ifdef OTHER
struct Outer { Outer(); float *r; };
Outer::Outer() : r(new float[40]()) {}
#endif
void add(const double *x) {
    Outer y;
    for (int i = 0; i < 40; i++) y.r[i] += 2 * x[i];
    show(y.r[1]);
}
}

int main() {
    Plain x(opaque(40)), y(opaque(40));
    Hiding z;
    y.add(x);
    z.add(x.p);
    inner::add(x.p);
    show(z.q[1]);
}
"""


def test_methods_of_another_build_declare_no_data(builds_of, source):
    result, run = builds_of(source(METHODS, "input.cpp"), "cblas")
    assert [each.status for each in result.verdicts] == ["guarded", "refused", "refused"]
    assert len(run("-DOTHER").regions_reached) == 1
