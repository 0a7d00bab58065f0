"""Another build gives a macro another text."""

import pytest

import recognizer
from tests.programs import library_calls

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
    assert "`#if !defined(OTHER)` fails" in result.verdicts[-1].detail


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


WEIGHTED = """#include "support.h"
#ifndef WEIGHT
#define WEIGHT(x) x
#endif
#ifdef STRICT
#define CHECK(failure) if (failure) break
#else
#define CHECK(failure) (void)(failure)
#endif
double scalars(int n, const double *x, const double *y) {
    double even = 0, odd = 0;
    for (int i = 0; i < n; i += 2) even += x[i] * y[i], odd += x[i + 1] * y[i + 1];
    return even + WEIGHT(odd);
}
double array(int n, const double *x, const double *y) {
    double sums[2] = {0};
    for (int i = 0; i < n; i += 2) sums[0] += x[i] * y[i], sums[1] += x[i + 1] * y[i + 1];
    return sums[0] + WEIGHT(sums[1]);
}
int main(void) {
    double *x = doubles(50), *y = doubles(50);
    int n = opaque(50), i = -1;
    do {
        for (i = 0; i < n; i++) y[i] += 2 * x[i];
        CHECK(opaque(1));
        i = 0;
    } while (0);
    showi(i), show(scalars(n, x, y)), show(array(n, x, y));
}
"""


def test_a_macro_after_the_nest_may_weigh_a_partial_sum_or_jump(both, source):
    assert library_calls(both(source(WEIGHTED), build_flags=["-DWEIGHT(x)=2*x", "-DSTRICT"])[1])


HEADER_LIBRARY = """#include "support.h"
#ifndef NO_IMPLEMENTATION
static void apply(int n, const double *x, double *y) {
#define TERM(i) x[i]
    for (int i = 0; i < n; i++) y[i] += TERM(i);
#undef TERM
#ifndef NO_REVERSAL
#define TERM(i) x[n - 1 - i]
    for (int i = 0; i < n; i++) y[i] -= TERM(i);
#endif
}
int main(void) { apply(opaque(50), doubles(50), doubles(50)); }
#endif
"""


def test_a_conditional_around_a_macro_and_all_its_uses_changes_nothing(both, source):
    assert both(source(HEADER_LIBRARY))[1].regions_reached == {0, 1}
