"""Another build has other sizes and constants."""

import pytest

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
def test_a_constant_may_have_another_sign(builds_of, source, target):
    _, run = builds_of(source(CONSTANTS), target)
    assert len(run().regions_reached) >= 6
    run("-DN=1", "-DSHIFT=0", "-DSTRIDE=-2", "-DK=6")
    run("-DN=70", "-DSHIFT=-1", "-DSTRIDE=0", "-DK=4")
