"""What a guard takes a loop to touch, where subscripts are clamped, wrapped, tested or loaded."""

import re

import pytest

import recognizer

HEAD = """\
#include <math.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
void f(int n, int m, int p, int ld, const int *at, const int *len, const unsigned char *bytes,
       const char *text, const unsigned *words, const float *w, const float *x, float *y,
       float **a, float **b, float ***u, float ***v) {
"""
EACH = "for (int i = 0; i < n; i++)\n"
GRID = EACH + "for (int j = 0; j < m; j++) "
CUBE = GRID + "for (int k = 0; k < p; k++) "


def shares_the_outermost(verdict):
    return (verdict.line, verdict.status) == (HEAD.count("\n") + 1, "guarded")


@pytest.fixture
def rewritten(source):
    """The first verdict, and the new code on one line."""

    def rewrite(loop, target="openmp", **options):
        path = source(f"{HEAD}{loop}\n}}\n")
        result = recognizer.rewrite(path, recognizer.Options(target=target, all=True, **options))
        text = b"".join(result.files.values()).decode().partition("void f(int n")[2]
        return result.verdicts[0], " ".join(text.partition("recognize: end")[0].split())

    return rewrite


@pytest.mark.parametrize(
    ("body", "span"),
    [
        ("y[i] = x[bytes[i]];", "RUN(x, 256)"),
        ("y[i] = x[text[i]];", "RUN(x + -128, 256)"),
        ("y[i] = x[(words[i] * 31u) >> 22];", "RUN(x, 1024)"),
        ("y[i] = x[at[i] & (m - 1)];", "RUN(x, m)"),
        ("y[i] = x[words[i] % 10];", "RUN(x, 10)"),
        ("y[i] = x[(int)(fminf(fmaxf(w[i], 0), 1) * 99 + 0.5f)];", "RUN(x, 100)"),
        ("y[i] = x[i == 0 ? n - 1 : i - 1];", "RUN(x, n)"),
        ("y[i] = x[(at[i] % n + n) % n];", "RUN(x, n)"),
        (
            "{ int j = i + 2; if (j >= n) j = n - 1; if (j < 0) j = 0; y[i] = x[j] + x[i]; }",
            "RUN(x, n)",
        ),
        ("{ int j = (int)w[i]; y[i] = j >= 0 && j < m ? x[j] : 0; }", "RUN(x, m)"),
        (
            "{ int c = 0; for (int j = 1; j < 9; j++) if (w[j] > i) c = j; y[i] = x[c]; }",
            "RUN(x, 9)",
        ),
        ("for (int j = MAX(i - 2, 0); j < MIN(i + 3, n); j++) y[i] += x[j];", "RUN(x, n)"),
    ],
)
def test_a_subscript_is_bounded_without_a_pass(rewritten, body, span):
    _, text = rewritten(EACH + body)
    assert f"RECOGNIZE_{span}" in text and not re.search("SCAN|SHARED_RANGE", text)


@pytest.mark.parametrize(
    ("loop", "passes"),
    [
        (EACH + "y[i] = x[at[i]] * x[at[i] + 1];", 1),
        (EACH + "if (len[i]) y[i] = w[i] * x[at[i]];", 1),
        (EACH + "for (int k = len[i] - 1; k < len[i + 1] - 1; k++) y[i] += x[at[k] - 1];", 2),
        (EACH + "for (int k = 0; k < len[i]; k++) y[i] += x[at[i * m + k]];", 2),
        (EACH + "for (int k = words[i]; k < words[i + 1]; k++) y[i] += w[k] * w[k];", 2),
        (GRID + "y[i * m + at[j]] = x[j];", 1),
        (GRID + "{ int r = i + 1; if (r < 0) r = 0; if (r >= n) r = 0; b[i][j] = a[r][j]; }", 1),
        (EACH + "if (i != p) for (int j = 0; j < m; j++) a[i][j] -= a[p][j];", 1),
        (CUBE + "v[i][j][k] = u[i][j][k] + u[i + 1][j][k] + u[i][j + 1][k];", 1),
    ],
)
def test_the_guard_makes_no_more_passes_than_it_needs(rewritten, loop, passes):
    verdict, text = rewritten(loop)
    assert shares_the_outermost(verdict)
    assert len(re.findall(r"_(SCAN|SHARED_RANGE|ALWAYS)\(", text)) == passes


@pytest.mark.parametrize(
    ("loop", "target", "code"),
    [
        (EACH + "y[i] = x[(int)w[i]];", "openmp", "unbounded-access"),
        (EACH + "y[i] = x[(int)fminf(w[i], 9)];", "openmp", "unbounded-access"),
        (EACH + "if (w[i] > 0) y[i] = x[at[i]];", "openmp", "unbounded-access"),
        (EACH + "y[i] = x[at[len[at[len[i]]]]];", "openmp", "unbounded-access"),
        (EACH + "y[i] = x[(int)fminf(fmaxf(w[i], 0), 9)];", "opencl", "conditional-read"),
        (EACH + "if (i != m) y[i + 1] = y[i];", "openmp", "carried-dependence"),
        (EACH + "if (i == p || m) y[0] = y[0] / 2 + x[i];", "openmp", "carried-dependence"),
        (
            EACH + "y[p * ld + i] = y[(p - 1) * ld + i] + y[p * ld + i - 1];",
            "openmp",
            "carried-dependence",
        ),
    ],
)
def test_what_no_guard_could_cheaply_tell_is_left_alone(rewritten, loop, target, code):
    assert rewritten(loop, target)[0].code == code


@pytest.mark.parametrize(
    "loop",
    [
        CUBE + "u[i + 1][j][k] = u[i][j][k];",
        GRID + "a[i][j] -= a[at[i]][j];",
    ],
)
def test_no_alias_says_nothing_of_the_rows_of_one_table(rewritten, loop):
    verdict, text = rewritten(loop, assume=("no-alias",))
    assert not shares_the_outermost(verdict) or re.search("rows_(avoid|apart)", text)


def test_no_alias_does_not_hide_that_one_iteration_writes_the_pivots_row(rewritten):
    verdict, text = rewritten(GRID + "a[i][j] -= a[p][j];", assume=("no-alias",))
    assert verdict.concepts == ("closure_step",)
    assert "first == p ? first + 1 : n" in text


def test_the_standard_clamp_is_one(source):
    loop = EACH + "y[i] = x[std::clamp(at[i], 0, 9)];"
    path = source(f"#include <algorithm>\n{HEAD}{loop}\n}}\n", "input.cpp")
    result = recognizer.rewrite(path, recognizer.Options(target="openmp", all=True))
    assert b"RECOGNIZE_RUN(x, 10)" in b"".join(result.files.values())


def test_a_pass_follows_the_test_that_no_store_reaches_its_bounds(rewritten):
    _, text = rewritten(EACH + "for (int k = 0; k < len[i]; k++) y[i] += x[at[i * m + k]];")
    assert text.index("RECOGNIZE_RUN(len, n)") < text.index("SCAN(")
