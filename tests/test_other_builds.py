"""A rewrite that was made in one build is right in another, with other sizes, types and modes."""

import pytest

import recognizer
from recognizer.authoring.checks import Builder
from tests.programs import library_calls, rewrite_to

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


def builds_of(tmp_path, support, libraries, path, target, flags=()):
    """Rewrites once. The function compares the two programs in a build, and gives the run."""
    result, sources = rewrite_to(tmp_path, path, flags, target=target)
    builder = Builder(tmp_path, libraries[target], support, True)
    return result, lambda *other: builder.compare(path, sources, other)


TYPES = """#include <stdlib.h>
#include "support.h"
#ifndef INDEX
#define INDEX int
#endif
#ifndef REAL
#define REAL double
#endif
#ifndef STEP
#define STEP 2
#endif
#ifdef OTHER
typedef unsigned char count_t;
typedef long *list_t;
#define SIGN unsigned
long limit = 1L << 33;
#else
typedef int count_t;
typedef int *list_t;
#define SIGN signed
int limit = 7;
#endif
typedef count_t tally_t;
struct Cell {
#ifdef OTHER
    long mass;
#else
    int mass;
#endif
    INDEX rank;
    double w;
};
static double through(REAL v) { return v; }
static REAL rounded(double v) { return v; }
#define EACH for (int i = 0; i < n; i++)

int main(void) {
    int n = opaque(40), whole[40];
    double *x = doubles(400), *y = doubles(40), s = 0;
    tally_t t[40], total = 0;
    INDEX big[40];
    SIGN char bytes[40];
    char text[40];
    REAL r[40], q[40], sum = 0;
    struct Cell cells[40];
    long room[40] = {0};
    list_t list = (list_t)malloc(sizeof room);
    EACH {
        t[i] = bytes[i] = text[i] = list[i] = cells[i].mass = cells[i].rank = opaque(7 * i);
        r[i] = q[i] = big[i] = whole[i] = opaque(i);
    }
    EACH total += t[i];
    EACH big[i] = big[i] / 2 + 1;
    EACH y[i] += bytes[i];
    EACH y[i] += text[i];
    EACH y[i] += list[i];
    EACH y[i] += cells[i].mass;
    EACH y[i] += cells[i].rank;
    EACH room[i] = limit + i;
    EACH s += x[i] * x[(count_t)(n * 7)];
    EACH s += (REAL)x[i] * y[i];
    EACH y[i] += 1e9 * (x[i] - through(x[i]));
    EACH y[i] += 1e9 * (x[i] - rounded(x[i]));
    EACH sum += r[i] * q[i];
    EACH r[i] += 0.5 * q[i];
    EACH whole[i] = whole[i] * STEP;
    show(s), show(total), show(sum), show(big[39]), show(r[39]), show(room[39]), show(whole[39]);
    free(list);
}
"""


@pytest.mark.parametrize(
    ("target", "name", "regions"),
    [("cblas", "in.cpp", 4), ("openmp", "in.c", 15), ("cuda", "in.c", 15)],
)
def test_a_type_may_have_another_width_sign_or_kind(
    tmp_path, support, libraries, source, target, name, regions
):
    _, run = builds_of(tmp_path, support, libraries, source(TYPES, name), target)
    assert len(run().regions_reached) == regions
    other = ["-DOTHER", "-DINDEX=double", "-DREAL=int", "-DSTEP=0.25", "-funsigned-char"]
    assert len(library_calls(run(*other))) <= (target == "openmp")  # its text follows STEP
    run("-DINDEX=long", "-DREAL=float")


def test_an_integer_operand_takes_the_other_builds_precision(both, source):
    path = source("""#include "support.h"
#ifndef REAL
#define REAL double
#endif
int main(void) {
    int n = opaque(40);
    REAL x[40];
    double *y = doubles(40);
    for (int i = 0; i < n; i++) x[i] = y[i];
    for (short i = 0; i < n; i++) y[i] = 1e9 * (3 * x[i] - 3.0 * x[i]);
}
""")
    assert library_calls(both(path, build_flags=["-DREAL=float"], target="openmp")[1])


def test_types_that_no_flag_changes_need_no_test(source):
    source("#ifndef T_H\n#define T_H\ntypedef int count_t;\n#endif\n#define INDEX long\n", "t.h")
    path = source("""#include <stddef.h>
#include <stdint.h>
#include "t.h"
#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif
void f(size_t n, int32_t m, const real *restrict x, real *restrict y) {
    for (count_t i = 0; i < n; i++) y[i] += (real)0.1 * (real)x[i];
    for (INDEX i = 0; i < m; i++) y[i] += (real)m * x[i];
}
""")
    result = recognizer.rewrite(path)
    assert [verdict.status for verdict in result.verdicts] == ["proved"] * 2


CONSTANTS = """#include <string.h>
#include "support.h"
#ifndef N
#define N 30
#define SHIFT 1
#define STRIDE 2
#define K 4
#endif
enum { AHEAD = SHIFT };
static const int ahead = SHIFT;

int main(void) {
    int n = opaque(30), last = -7;
    double *x = doubles(400) + 200, *y = doubles(400) + 200, s = 0, t[K];
    for (last = 0; last < N - 2; last++) s += x[last] * y[last];
    for (int i = 0; i < n; i++) y[i] += 2 * x[i * STRIDE];
    for (int i = 0; i < n; i++) y[i * STRIDE] += 2 * x[i];
    for (int i = 0; i < n; i++) y[i * AHEAD] += x[i];
    for (int i = 0; i < n; i++) y[i * ahead] += x[i];
    for (int i = 0; i < n; i++) y[i] += x[(unsigned char)(N * 4)] * x[i];
    for (int k = 0; k < K; k++) t[k] = opaque(k);
    for (int i = 0; i < n; i++) {
        memset(t, 0, 4 * sizeof(double));
        for (int k = 0; k < K; k++) t[k] += x[i];
        y[i] = t[K - 1];
    }
    show(s), showi(last);
}
"""


@pytest.mark.parametrize("target", ["cblas", "cuda"])
def test_a_constant_may_have_another_sign(tmp_path, support, libraries, source, target):
    _, run = builds_of(tmp_path, support, libraries, source(CONSTANTS), target)
    assert len(run().regions_reached) >= 6
    run("-DN=1", "-DSHIFT=0", "-DSTRIDE=-2", "-DK=6")
    run("-DN=70", "-DSHIFT=-1", "-DSTRIDE=0", "-DK=4")


ASSERTIONS = """#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include "support.h"
#define CHECK(x) assert(x)
#ifndef EXPECT
#define EXPECT(x) ((void)0)
#endif
#ifndef NDEBUG
static int capacity = 100;
#endif
static sigjmp_buf back;
static void caught(int signal) { showi(signal), siglongjmp(back, 1); }
static double at(const double *x, int i) { CHECK(i < 30); return x[i]; }
#define EACH for (int i = 0; i < n; i++)

int main(void) {
    static int n, tests;
    static double *x, *y;
    n = opaque(40), x = doubles(40), y = doubles(40);
    signal(SIGABRT, caught);
    if (!sigsetjmp(back, 1)) EACH { assert(i < 20); y[i] += 2 * x[i]; }
    if (!sigsetjmp(back, 1)) EACH y[i] += 2 * at(x, i);
    if (!sigsetjmp(back, 1)) EACH { EXPECT(i < 10); y[i] += 2 * x[i]; }
    EACH { assert(i < capacity); y[i] += 2 * x[i]; }
    EACH { assert(++tests); y[i] += 2 * x[i]; }
    EACH y[i] += 2 * x[i];
    showi(tests);
}
"""


@pytest.mark.parametrize("target", ["cblas", "cuda"])
def test_assertions_may_be_switched_on(tmp_path, support, libraries, source, target):
    _, run = builds_of(tmp_path, support, libraries, source(ASSERTIONS), target, ["-DNDEBUG"])
    assert len(run("-DNDEBUG").regions_reached) == 5
    assert len(library_calls(run("-DEXPECT=assert"))) == 1


def test_assertions_may_be_switched_off(both, source):
    assert both(source(ASSERTIONS), build_flags=["-DNDEBUG"])[1].regions_reached


LAYOUTS = """#include <assert.h>
#include "support.h"
#ifdef OTHER
#define SCALE(x) (2 * (x))
#else
#define SCALE(x) x
#endif
struct Body {
    double x;
#ifdef OTHER
    float extra[3];
#endif
    double v;
};
typedef struct { int w, h; double *data; } Image;
static void set(Image m, int x, int y, double v) {
    if (x >= m.w) return;
    assert(y < m.h);
    m.data[y * m.w + x] = v;
}

int main(void) {
    int n = opaque(20);
    double *x = doubles(20);
    struct Body bodies[20];
    Image image = {n, n, doubles(400)};
    for (int i = 0; i < n; i++) bodies[i].x = bodies[i].v = opaque(i);
    for (int i = 0; i < n; i++) bodies[i].x += 2 * bodies[i].v;
    for (int y = 0; y < n; y++)
        for (int i = 0; i < n; i++) set(image, i, y, i + y);
    for (int i = 0; i < n; i++) x[i] *= SCALE(3);
    show(bodies[19].x), show(bodies[19].v);
}
"""


@pytest.mark.parametrize("target", ["openmp", "opencl"])
def test_a_struct_may_have_another_layout_and_a_macro_another_body(both, source, target):
    options = {"target": target, "assume": frozenset(["in-bounds"])}
    result, ran = both(source(LAYOUTS), build_flags=["-DOTHER"], **options)
    assert len(library_calls(ran)) == 2
    assert result.verdicts[-1].code == "macro"


def test_no_hold_keeps_data_from_an_assertion_that_is_switched_on(both, source):
    path = source("""#include <assert.h>
#include "support.h"
int main(void) {
    int n = opaque(40);
    double *x = doubles(40), *y = doubles(40);
    for (int i = 0; i < n; i++) y[i] = 5 + x[i] * x[i];
    assert(y[7] >= 5);
    for (int i = 0; i < n; i++) x[i] = y[i] * y[i];
}
""")
    assert len(library_calls(both(path, ["-DNDEBUG"], [], target="cuda")[1])) == 2


BUFFERS = """
#include "support.h"
#include <cstdlib>
#include <cstring>
#include <vector>
#ifdef SMALL
#define OUTPUT x
#define SCRATCH(n) x
#define LANES 12
#else
#define OUTPUT y
#define SCRATCH(n) (double *)malloc((n) * sizeof(double))
#define LANES 1
#endif
static double a[144], x[12], y[12], lanes[LANES];

static void apply(const double *from, double *to) {
    for (int i = 0; i < 12; i++) {
        to[i] = 0;
        for (int j = 0; j < 12; j++) to[i] += a[i * 12 + j] * from[j];
    }
}

static void again(const double *from, double *to) {
    for (int i = 0; i < 12; i++) {
        to[i] = 0;
        for (int j = 0; j < 12; j++) to[i] += a[i * 12 + j] * from[j];
    }
}

double total(std::vector<double>::iterator at, std::vector<double>::iterator end) {
    double s = 0;
    for (; at != end; ++at) s += *at * *at;
    return s;
}

int main() {
    watch(a, 144), watch(x, 12), watch(lanes, LANES), apply(x, OUTPUT);
    show(x[11]), watch(x, 12), again(x,
#ifdef SMALL
        x
#else
        y
#endif
    );
    show(x[11]), watch(x, 12);
    double *z = SCRATCH(12);
    for (int i = 0; i < 12; i++) {
        z[i] = 0;
        for (int j = 0; j < 12; j++) z[i] += a[i * 12 + j] * x[j];
    }
    for (int i = 0; i < 12; i++) {
        memset(lanes, 0, sizeof lanes);
        for (int j = 0; j < 12; j++) y[i] += a[i * 12 + j] * x[j];
    }
    std::vector<double> v(a, a + 144);
    show(total(v.begin(), v.end())), show(total(v.end(), v.end()));
}
"""


def test_buffers_and_iterators_follow_the_build(both, source):
    _, ran = both(source(BUFFERS, "input.cpp"), build_flags=["-DSMALL", "-D_GLIBCXX_DEBUG"])
    assert "cblas_ddot" in library_calls(ran)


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


BARE_OPERATORS = """
#include "support.h"
#ifndef N
#define N 12
#define STEP 0.5
#endif
#define PITCH N

int main(void) {
    double *a = doubles(400), *x = doubles(40), *y = doubles(40), s = 0;
    for (int i = 1; i < N; i++) s += a[i] * x[i];
    for (int i = 0; i < 40; i++) y[i] += x[i] * STEP;
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) y[i] += a[j + i * PITCH] * x[j];
    show(s);
}
"""


@pytest.mark.parametrize(
    ("flags", "routines"),
    [
        (["-DN=(10+3)", "-DSTEP=-0.25"], {"cblas_ddot", "cblas_daxpy", "cblas_dgemv"}),
        (["-DN=10+3", "-DSTEP=1/2"], {"cblas_ddot"}),
        (["-DN=1<<4", "-DSTEP=1-0.25"], {"cblas_ddot"}),
    ],
)
def test_a_flag_may_leave_out_parentheses(both, source, flags, routines):
    _, ran = both(source(BARE_OPERATORS, "input.c"), build_flags=flags)
    assert set(library_calls(ran)) == routines


SELECTORS = """
#include "support.h"
#include <math.h>
#if !defined(WAVE) && !defined(FIELD) && !defined(UPDATE)
#define WAVE sin
#define FIELD u
#define UPDATE +=
#endif
struct { double u[40], v[40]; } s;
static double wave(double x) { return WAVE(x); }

int main(void) {
    double *y = doubles(40), *z = doubles(40), t = 0;
    watch(s.u, 40), watch(s.v, 40);
    for (int i = 0; i < 40; i++) t += s.FIELD[i] * s.u[i];
    for (int i = 0; i < 40; i++) y[i] UPDATE 2 * s.u[i];
    for (int i = 0; i < 40; i++) z[i] = wave(s.v[i]);
    show(t);
}
"""


def test_a_flag_may_pick_a_function_a_member_or_an_operator(both, source):
    other = ["-DWAVE=cos", "-DFIELD=v", "-DUPDATE=-="]
    both(source(SELECTORS, "input.c"), build_flags=other, target="cblas,opencl")


FLOAT_OPERAND = """
#include "support.h"
#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif

void residuals(int n, float scale, const real *x, double *y) {
    int i = 0;
    while (i < n) { y[i] = 0.1f * x[i] - x[i] / scale; i++; }
}

int main(void) {
    real x[40];
    for (int i = 0; i < 40; i++) x[i] = opaque(i + 1);
    residuals(40, 3, x, doubles(40));
}
"""


def test_a_float_operand_is_widened_only_as_far_as_each_build_does(both, source):
    result, _ = both(source(FLOAT_OPERAND, "input.c"), build_flags=["-DSINGLE"], target="openmp")
    assert result.verdicts[0].status == "guarded"
