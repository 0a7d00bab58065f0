"""The concepts of several statements, on their spellings and on near misses."""

import pytest

import recognizer

ROWS = "for (int i = 0; i < n; i++) {{ for (int j = 0; j < {bound}; j++) x[i] -= a[i * n + j] * {used}; {finish} }}"
SEARCH = "double best = x[0]; int at = 0; for (int i = 1; i < n; i++) {} b[at] = best;"


def rows(bound="i", used="x[j]", finish="x[i] /= a[i * n + i];"):
    return ROWS.format(bound=bound, used=used, finish=finish)


@pytest.fixture
def matches(source):
    def ask(body, goal):
        text = f"#include <math.h>\nvoid f(int n, double *a, double *b, double *x) {{ {body} }}"
        return recognizer.query(source(text), goal).matches

    return ask


@pytest.mark.parametrize(
    "body",
    [
        rows(),
        rows(finish=""),
        "for (int i = n - 1; i >= 0; i--) { double s = b[i];"
        " for (int j = i + 1; j < n; j++) s -= a[i * n + j] * x[j]; x[i] = s / a[i * n + i]; }",
        "for (int i = 0; i < n; i++) { double s = 0;"
        " for (int j = 0; j < i; j++) s += a[j * n + i] * x[j]; x[i] = (x[i] - s) / a[i * n + i]; }",
        "for (int j = 0; j < n; j++) { x[j] /= a[j * n + j];"
        " for (int i = j + 1; i < n; i++) x[i] -= a[i * n + j] * x[j]; }",
        "for (int j = n - 1; j >= 0; j--) { x[j] /= a[j * n + j];"
        " for (int i = 0; i < j; i++) x[i] -= x[j] * a[i + j * n]; }",
    ],
    ids=["forward", "unit", "backward", "sum apart", "columns", "columns backward"],
)
def test_triangular_solves(matches, body):
    (match,) = matches(body, "triangular_solve_r")
    assert match.operands["x"].startswith("x[") and match.operands["a"].startswith("a[")


@pytest.mark.parametrize(
    "body",
    [
        rows(bound="n"),
        rows(bound="i - 1"),
        rows(used="b[j]"),
        rows(finish="x[i] /= a[i * n];"),
        rows(finish="x[i] *= 2;"),
    ],
    ids=["square", "short", "product", "not the diagonal", "not a division"],
)
def test_look_alikes_of_a_solve(matches, body):
    assert not matches(body, "triangular_solve_r")


@pytest.mark.parametrize(
    ("step", "roles"),
    [
        ("if (x[i] > best) { best = x[i]; at = i; }", {"keeps_value", "keeps_index"}),
        ("if (fabs(x[i]) >= fabs(x[at])) at = i;", {"keeps_index"}),
        ("best = best > x[i] ? best : x[i];", {"keeps_value"}),
        ("{ double v = fabs(x[i]); if (!(v <= best)) best = v; }", {"keeps_value"}),
        ("best = fmax(best, x[i]);", {"keeps_value"}),
    ],
)
def test_searches(matches, step, roles):
    (match,) = matches(SEARCH.format(step), "max_search_r")
    assert {role for role in match.operands if role.startswith("keeps")} == roles


@pytest.mark.parametrize(
    "step",
    [
        "if (x[i] < best) best = x[i];",
        "if (x[i] > best) best = a[i];",
        "if (x[i] > best) at = i;",
        "if (x[i] > a[at]) at = i;",
        "{ if (x[i] > best) best = x[i]; best *= 0.9; }",
    ],
)
def test_look_alikes_of_a_search(matches, step):
    assert not matches(SEARCH.format(step), "max_search_r")
