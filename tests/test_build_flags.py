"""The path of a call follows what the compiler can do with the loop in that build."""

import pytest

import recognizer
from tests.programs import assert_same, build, rewrite_to, run

PROGRAM = """#include "support.h"
#define EACH(i, n) for (int i = 0; i < n; i++)
void by_rows(int m, int n, const float *a, const float *x, float *y) {
    EACH(i, m) { float s = 0; EACH(j, n) s += a[i * n + j] * x[j]; y[2 * i] = s; }
}
void by_columns(int m, int n, const double *a, const double *x, double *y) {
    EACH(j, n) EACH(i, m) y[i] -= a[j * m + i] * x[2 * j];
}
double dot(int n, const double *x) { double s = 0; EACH(i, n) s += x[i] * x[i]; return s; }
int main(void) {
    float *a = floats(90000), *x = floats(900), *y = floats(2000);
    double *b = doubles(90000), *u = doubles(2000), *v = doubles(900);
    by_rows(opaque(20), 21, a, x, y), by_rows(opaque(901), 99, a, x, y);
    by_rows(opaque(9), 900, a, x, y);
    by_columns(opaque(99), 903, b, u, v), by_columns(opaque(900), 11, b, u, v);
    show(dot(opaque(200), u)), show(dot(opaque(2000), u));
}
"""
SGEMV, DGEMV, DDOT = "cblas_sgemv", "cblas_dgemv", "cblas_ddot"


def test_a_vectorized_loop_wins_for_longer_and_on_short_rows(source, tmp_path, support, libraries):
    path = source(PROGRAM)
    _, sources = rewrite_to(tmp_path, path)
    expected = run(build([path, support], tmp_path / "old", sanitize=False)).output
    builds = {
        "-mno-avx": [SGEMV, SGEMV, SGEMV, DGEMV, DGEMV, DDOT, DDOT],
        "-mavx": [SGEMV, SGEMV, SGEMV, "bands", DGEMV, DDOT, DDOT],
        "-mavx -ffast-math -fopenmp": ["bands", SGEMV, "bands", DGEMV, DDOT],
    }
    for flags, paths in builds.items():
        new = build([*sources, support], tmp_path / "new", flags.split(), libraries["cblas"])
        ran = run(new, RECOGNIZE_MIN_WORK="")
        assert_same(expected, ran.output)
        assert ran.paths == paths
    assert run(new).paths == builds["-mno-avx"]


@pytest.mark.parametrize("flag", ["-O3", "-Ofast", "-fopenmp"])
def test_the_librarys_own_call_needs_a_build_that_leaves_no_choice(source, flag):
    loop = "for (int i = 0; i < 300; i++) s += x[i] * x[i];"
    path = source(f"double x[300];\ndouble f(void) {{ double s = 0; {loop} return s; }}\n")
    result = recognizer.rewrite(path, flags=[flag]).files[str(path)]
    assert (b"s += recognize_ddot(" in result) == (flag != "-O3")
    assert (b"s += cblas_ddot(" in result) == (flag == "-O3")
