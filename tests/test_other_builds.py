"""A rewrite that was made in one build is right in another, with other sizes, types and modes."""

import pytest

import recognizer
from tests.programs import library_calls

PROGRAM = """
#include "support.h"
#ifndef WIDTH
#define WIDTH 12
#define REAL double
#define TRANSPOSED 0
#endif
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
typedef REAL real;
double weights[WIDTH];
struct Layer { double bias[WIDTH]; } layer;

template <class Number> void shift(const Number *x, Number *y) {
    for (int i = 0; i < 12; i++)
        if constexpr (TRANSPOSED) y[i] += 2 * x[11 - i];
        else y[i] += 2 * x[i];
}

int main() {
    double a[12][WIDTH], *x = doubles(40), *y = doubles(12), s = 0;
    real few[12], t = 0;
    watch(weights, WIDTH), watch(layer.bias, WIDTH);
    for (int i = 0; i < 12 * WIDTH; i++) a[i % 12][i / 12] = opaque(i % 7);
    for (int i = 0; i < 12; i++) few[i] = opaque(i);
    for (unsigned i = 0; i < LENGTH(weights); i++) s += weights[i] * x[i];
    for (unsigned i = 0; i < LENGTH(layer.bias); i++) s += layer.bias[i] * x[i];
    for (unsigned i = 0; i < sizeof few / sizeof *few; i++) t += few[i] * few[i];
    for (int i = 0; i < 12; i++)
        for (unsigned j = 0; j < sizeof a[0] / sizeof a[0][0]; j++) y[i] += a[i][j] * x[j];
    for (int i = 0; i < 12; i++)
        if constexpr (TRANSPOSED) s += a[i][0] * x[i];
        else s += a[0][i] * x[i];
    shift(x, y), show(s), show(t);
}
"""


def test_sizeof_and_if_constexpr_follow_the_build(both, source):
    other = ["-DWIDTH=20", "-DREAL=float", "-DTRANSPOSED=1"]
    result, ran = both(source(PROGRAM, "input.cpp"), build_flags=other)
    assert sum(verdict.status != "refused" for verdict in result.verdicts) == 5
    assert {"cblas_ddot", "cblas_sdot", "cblas_dgemv"} <= set(library_calls(ran))


DECLARATORS = """
#include "support.h"
#include <complex.h>
#ifndef REAL
#define REAL double
#endif
#define OPERANDS REAL *from, double *to
typedef REAL first, *pointer;
struct Pair { REAL a[40], b[40]; } pair;
REAL u[40], v[40];

static void unpack(int n, OPERANDS) {
    for (int i = 0; i < n; i++) to[i] = from[i];
}

static REAL *second(struct Pair *of) { return of->b; }

int main(void) {
    int n = opaque(40);
    double *y = doubles(40);
    REAL w[40], z[40], *const p = w, *const q = z;
    REAL complex c[40], d[40];
    pointer r = z;
    __typeof__(w) alike;
    for (int i = 0; i < n; i++) w[i] = z[i] = u[i] = v[i] = pair.b[i] = alike[i] = opaque(i);
    for (int i = 0; i < n; i++) c[i] = d[i] = opaque(i);
    for (int i = 0; i < n; i++) y[i] += 2 * z[i];
    for (int i = 0; i < n; i++) y[i] += 2 * q[i];
    for (int i = 0; i < n; i++) y[i] += 2 * r[i];
    for (int i = 0; i < n; i++) y[i] += 2 * v[i];
    for (int i = 0; i < n; i++) y[i] += 2 * pair.b[i];
    for (int i = 0; i < n; i++) y[i] += 2 * alike[i];
    for (int i = 0; i < n; i++) y[i] += 2 * second(&pair)[i];
    for (int i = 0; i < n; i++) y[i] += 2 * (n > 3 ? q : p)[i];
    for (int i = 0; i < n; i++) d[0] += c[i] * c[i];
    for (int i = 0; i < n; i++) z[i] += 2 * p[i];
    unpack(n, z, doubles(40)), show(creal(d[0]));
}
"""


def test_every_declarator_follows_a_macro_for_its_type(both, source):
    result, ran = both(source(DECLARATORS), build_flags=["-DREAL=float"])
    assert sum(verdict.status != "refused" for verdict in result.verdicts) == 11
    assert library_calls(ran) == ["cblas_saxpy"]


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


ROWS = """
#include "support.h"
#ifndef N
#define N 12
#endif
typedef double Row[N];
static double at(double a[][N], int i, int j) { return a[i][j]; }

int main(void) {
    int n = opaque(10);
    void *p = doubles(400);
    double *x = doubles(20), *y = doubles(400);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += ((Row *)p)[i][j] * x[j];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += at(p, i, j) * x[j];
    for (int i = 0; i < n; i++) {
        double (*a)[N] = p;
        for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j];
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                double (*wide)[20] = p, (*narrow)[15] = p;
                y[i * n + j] += wide[i][k] * narrow[k][j];
            }
}
"""


@pytest.mark.parametrize(("other", "products"), [("-DN=12", 3), ("-DN=14", 0)])
def test_a_pointer_that_is_converted_to_rows(both, source, other, products):
    _, ran = both(source(ROWS), build_flags=[other])
    assert library_calls(ran) == ["cblas_dgemv"] * products + ["cblas_dgemm"]


def test_an_outer_array_that_each_iteration_clears_may_have_another_length(both, source):
    path = source("""#include <string.h>
#include "support.h"
#ifndef K
#define K 4
#endif
void f(int n, double *restrict x, double *restrict total) {
    double t[K];
    for (int i = 0; i < n; i++) {
        memset(t, 0, sizeof t);
        for (int k = 0; k < K; k++) t[k] += x[i];
        x[i] = t[K - 1] / 2;
        *total += t[0];
    }
}
int main(void) { f(100, doubles(100), doubles(1)); }
""")
    assert library_calls(both(path, target="openmp")[1]) == ["omp"]
    assert not library_calls(both(path, target="openmp", build_flags=["-DK=9"])[1])


STEPS = """#include "support.h"
#ifndef STEP
#define STEP 1
#endif
#ifndef WIDTH
#define WIDTH 2.0
#endif
void f(int n, const double *restrict a, const double *restrict x, double *restrict y) {
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s + i * STEP + i / WIDTH;
    }
    for (int i = 0; i < n; i++) y[i] += STEP * x[i] / (2 + x[i]);
}
int main(void) { f(20, doubles(400), doubles(20), doubles(20)); }
"""


@pytest.mark.parametrize("target", ["cblas", "opencl"])
def test_a_macro_may_be_another_kind_of_number(both, source, target):
    path = source(STEPS)
    assert library_calls(both(path, build_flags=["-DSTEP=3", "-DWIDTH=0.5"], target=target)[1])
    for flag in ("-DSTEP=0.25", "-DWIDTH=2"):
        both(path, build_flags=[flag], target=target)


@pytest.mark.parametrize("line", ["#define FAST 1", "/* #undef FAST */"])
def test_ifdef_refuses_a_macro_that_a_header_sets(source, line):
    source(line, "config.h")
    with pytest.raises(recognizer.RecognizeError, match=r"config\.h: it sets FAST"):
        recognizer.rewrite(source('#include "config.h"'), recognizer.Options(ifdef="FAST"))
