"""What a user can tell the kernel targets in a comment."""

import pytest

import recognizer
from tests.device_programs import WEIGH
from tests.programs import CASES

RELAX = """#include "support.h"
// recognize: %s
void relax(int m, int n, const double *a, double *b) {
    for (int i = 1; i < m - 1; i++)
        for (int j = 1; j < n - 1; j++) b[i * n + j] = a[(i - 1) * n + j] * a[i * n + j + 1];
}
int main(void) { relax(21, 37, doubles(21 * 37), doubles(21 * 37)); }
"""


@pytest.mark.parametrize(
    ("target", "directive", "group"),
    [
        ("cuda", "tile(4, 16)", "4, 16"),
        ("cuda", "tile(99, 50)", "8, 32"),
        ("opencl", "tile(99, 50)", "8, 32"),
    ],
)
def test_a_tile_directive_shapes_the_groups(source, both, target, directive, group):
    result, ran = both(source(RELAX % directive), target=target)
    assert f", {group}, RECOGNIZE_ANY" in " ".join(
        b" ".join(result.files.values()).decode().split()
    )
    assert "relax" in ran.log


def test_what_a_directive_assumes_is_reported(source):
    path = source(WEIGH % "parallel, no-alias, resident(w)")
    options = recognizer.Options(target="opencl", all=True)
    notes = " ".join(recognizer.rewrite(path, options, flags=[f"-I{CASES}"]).verdicts[0].notes)
    assert all(each in notes for each in ("x overlaps w", "independent", "w never changes"))


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("paralel", "input.c:4: unknown directive 'paralel'; did you mean 'parallel'"),
        ("resident", "as in 'resident\\(x, y\\)'"),
        ("resident(zz)", "the directive names zz, and no code does"),
        ("tile(0)", "as in 'tile"),
        ("ignore(x)", "as in 'ignore'"),
        ("tile(8", "cannot read"),
        ("parallel\n n++;", "before no loop"),
    ],
)
def test_a_wrong_directive_is_an_error(source, directive, message):
    with pytest.raises(recognizer.RecognizeError, match=message):
        recognizer.rewrite(source(WEIGH % directive), flags=[f"-I{CASES}"])


def test_a_directive_after_another_statement_is_an_error(source):
    path = source(
        "void f(int n, double *x) {\n n++; // recognize: ignore\n while (n--) x[n] *= 2; }"
    )
    with pytest.raises(recognizer.RecognizeError, match="before no loop"):
        recognizer.rewrite(path)
