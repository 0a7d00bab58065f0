"""The forms of a parallel loop: written once or twice, its guard, and the order of its searches."""

import re

import pytest

import recognizer
from recognizer.frontend import markers
from tests.programs import library_calls, rewrite_to, run
from tests.runtime.building import CLANG, compile_c

# Each loop's comment says how often it is written. Each is called where its guard fails, too.
COPIES = r"""#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static int v[4200];
static double d[4200];
static void print(void) {
    unsigned h = 0;
    for (int i = 0; i < 4200; i++) h = h * 31 + v[i], v[i] = i % 7, d[i] = 1.0 / (i + 3);
    printf("%u\n", h);
}
static void plain(int n, int *x, int *y) {
    for (int i = 0; i < n; i++) y[i] = x[i] + 1; /* 1 */
}
static void uneven(int n, int *x, int *y) {
    for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) y[i] += x[j] & 1; /* 1 */
}
static void between(long from, long to, int *y) {
    for (long i = from; i < to; i++) y[i] = 3; /* 1 */
}
static int last(int n, int *x, int *y) {
    int t = 77;
    for (int i = 0; i < n; i++) { t = x[i] + 2; y[i] = t; } /* 1 */
    return t;
}
static double from_zero(int n, double *x, double *y) {
    double s = 0;
    for (int i = 0; i < n; i++) { y[i] = sqrt(x[i]); s += y[i]; } /* 1 */
    return s;
}
static double from_any(int n, double s, double *x, double *y) {
    for (int i = 0; i < n; i++) { y[i] = sqrt(x[i]); s += y[i]; } /* 2 */
    return s;
}
static void bound_in_memory(int *n, int *y) {
    for (int i = 0; i < *n; i++) y[i] = 5; /* 2 */
}
static int last_of_inner(int n, int m, int *y) {
    int t = 66;
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { t = i + j; y[i] += t; } /* 2 */
    return t;
}
static int counter(int n, int *y) {
    int i;
    for (i = 2; i < n; i++) y[i] = i; /* 2 */
    return i;
}
static void often(int n, int *y) {
    for (int i = 0; i < n; i++) y[i] = y[i] / 2 + 9; /* 2 */
}
static void often_but_large(int n, int *y) {
    for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) y[i] += j & i; /* 1 */
}
static void once_large(int n, int *y) {
    for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) y[i] += j | i; /* 2 */
}
int main(void) {
    print(), plain(2000, v, v + 2000), plain(2000, v, v + 1), plain(INT_MIN, v, v), print();
    uneven(200, v, v + 200), uneven(200, v + 1, v), uneven(-2000, v, v), print();
    between(5, 50, v), between(LONG_MAX, LONG_MIN, v), print();
    printf("%d\n", last(99, v, v + 99)), printf("%d\n", last(99, v, v + 1));
    printf("%d\n", last(0, v, v)), print();
    printf("%a\n", from_zero(999, d, d + 1)), printf("%a\n", from_any(999, 1e9, d + 999, d + 1000));
    v[9] = 900, bound_in_memory(v + 9, v), print();
    printf("%d %d\n", last_of_inner(9, 0, v), counter(-4, v));
    for (int step = 0; step < 1000; step++) often(3, v), once_large(2, v + 9);
    once_large(900, v + 9);
    for (int step = 0; step < v[0] / 8; step++) often_but_large(900, v + 1);
    print(), fflush(stdout);
    if (fork() == 0) plain(2000, v, v + 2000), print();
    else wait(0);
}
"""


def test_a_loop_is_written_once_where_one_thread_is_exact_and_cheap(source, tmp_path):
    path = source(COPIES)
    result, sources = rewrite_to(tmp_path, path, target="openmp")
    text = result.files[str(path)].decode()
    loops = re.findall(r"(.*) /\* (\d) \*/", COPIES)
    regions = [text[start:end] for start, end in markers.regions(text.encode())]
    written = [each.count(loop.strip()) for each, (loop, _) in zip(regions, loops, strict=True)]
    assert written == [int(times) for _, times in loops]
    compile_c(path, "-lm", "-o", tmp_path / "old")
    expected = run(tmp_path / "old").output
    for compiler, flag in (("gcc", "-fopenmp"), (CLANG, "-fopenmp"), ("gcc", "-fno-openmp")):
        compile_c("-O2", flag, *sources, "-lm", "-o", tmp_path / "new", compiler=compiler)
        ran = run(tmp_path / "new", OMP_NUM_THREADS="3")
        assert ran.output == expected
        assert len(library_calls(ran)) >= 5


ZEROS = r"""#include <math.h>
#include <stdio.h>
static double x[3000];
static double first_max(int n, double m) {
    for (int i = 0; i < n; i++) if (x[i] > m) m = x[i];
    return m;
}
static double last_max(int n, double *m) {
    for (int i = 0; i < n; i++) if (x[i] >= *m) *m = x[i];
    return *m;
}
static float first_min(int n, float m) {
    for (int i = 0; i < n; i++) { float v = (float)-x[i]; m = v < m ? v : m; }
    return m;
}
int main(void) {
    for (int trial = 0; trial < 24; trial++) {
        double start = trial % 3 == 0 ? -9 : trial % 3 == 1 ? 0.0 : -0.0;
        for (int i = 0, k = 1; i < 3000; i++) x[i] = -1 - (k = k * 5 % 7);
        x[trial * 41] = trial & 1 ? 0.0 : -0.0, x[1999 - trial] = trial & 1 ? -0.0 : 0.0;
        x[1500] = trial > 20 ? 4 : -4;
        double found[] = {first_max(3000, start), start, first_min(3000, -start)};
        last_max(3000, found + 1);
        for (int i = 0; i < 3; i++) printf("%g %d\n", found[i], !signbit(found[i]));
    }
}
"""


@pytest.mark.parametrize("target", ["openmp", "cuda"])
def test_a_search_keeps_the_zero_that_the_loop_does(source, both, target, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    _, ran = both(source(ZEROS), target=target)
    assert len(library_calls(ran)) == 72


RECORDS = """#include "support.h"
void spread(int groups, int rows, int record, int width, int parts, int piece, double *g) {
    for (int b = 0; b < groups; b++)
        for (int i = 0; i < rows; i++)
            for (int p = 0; p < parts; p++)
                for (int e = 0; e < piece; e++) {
                    double *own = g + (b * rows + i) * record + p * piece;
                    own[e] += b, own[width + e] *= 1.5, own[2 * width + e] -= own[e];
                }
}
int main(void) {
    spread(4, 9, 36, 12, 3, 4, doubles(36 * 36));
    spread(4, 9, 24, 12, 3, 4, doubles(36 * 36)), spread(4, 9, 36, 11, 3, 4, doubles(36 * 36));
}
"""


def test_a_short_guard_passes_just_where_the_fields_of_records_are_apart(source, both):
    path = source(RECORDS)
    result, ran = both(path, target="openmp")
    ((start, end),) = markers.regions(text := result.files[str(path)])
    assert text[start:end].count(b"\n") < 25
    assert library_calls(ran) == ["omp"]


def test_a_loop_whose_guard_would_be_huge_is_refused(source):
    arrays = [f"array_{number}" for number in range(30)]
    parameters = ", ".join(f"double *{each}" for each in arrays)
    body = " ".join(f"{each}[i] /= 3;" for each in arrays)
    path = source(f"void f(int n, {parameters}) {{ for (int i = 0; i < n; i++) {{ {body} }} }}")
    (verdict,) = recognizer.rewrite(path, recognizer.Options(target="openmp", all=True)).verdicts
    assert (verdict.code, "run-time tests" in verdict.detail) == ("too-complex", True)


def test_an_integer_arm_of_a_choice_has_each_builds_precision(source, both):
    path = source("""#include <stdio.h>
#ifndef REAL
#define REAL double
#endif
typedef REAL real;
static real x[99], y[99];
void f(int n, double d) {
    while (n--) y[n] = (x[n] > 0 ? x[n] : 0) * x[n] / d;
}
int main(void) { x[5] = 1e30, f(99, 1e30), printf("%d\\n", y[5] > 1e35); }
""")
    assert library_calls(both(path, build_flags=["-DREAL=float"], target="openmp")[1])
