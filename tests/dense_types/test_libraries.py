"""Loops over the elements of a library's matrices, with the real headers and a user's own."""

import subprocess
from pathlib import Path

import pytest

import recognizer
from recognizer.authoring.cases import Case
from recognizer.authoring.programs import Failed
from recognizer.base.errors import RecognizeError
from recognizer.frontend import markers
from tests.programs import CASES, assert_same, build, library_calls, rewrite_to, run
from tests.trees import write

TARGET = "cblas,openmp"


def flags_for(library):
    """Eigen's folder is given with -I, as if it were a part of the project."""
    asked = ["pkg-config", "--cflags", "eigen3"]
    return subprocess.check_output(asked, text=True).split() if library == "eigen" else []


@pytest.mark.parametrize("library", ["eigen", "armadillo", "ublas"])
def test_a_librarys_loops_keep_their_results_and_its_checks(library, tmp_path, support, libraries):
    """These headers are slow to compile, so one program serves as the original too: below its
    thresholds, it runs the user's own loops."""
    case, flags = Case(Path(__file__).with_name(f"{library}.cpp")), flags_for(library)
    result, sources = rewrite_to(tmp_path, case.path, flags, target=TARGET)
    verdicts = {v.line: f"{v.status} {v.code or v.concepts[0]}" for v in result.verdicts}
    assert case.expected(TARGET).items() <= verdicts.items()
    program, link = tmp_path / "program", [*libraries["cblas"], *libraries["openmp"]]
    build([*sources, support], program, [*flags, "-O0"], link, sanitize=False)
    old, new = run(program, RECOGNIZE_MIN_WORK="1e18"), run(program)
    assert_same(old.output, new.output)
    assert not library_calls(old)
    assert len(library_calls(new)) == len(markers.regions(result.files[str(case.path)]))
    if library == "eigen":
        with pytest.raises(Failed, match="Assertion"):
            run(program, OUT_OF_BOUNDS="1")


GRID = """template <class T> struct Grid {
    T *cells; long high, wide;
    T *begin() const { return cells; }
    T &get(long i, long j) const;
};
template <class T> T &Grid<T>::get(long i, long j) const { return cells[i * wide + j]; }
"""
DESCRIPTION = """format = 1
headers = ["grids/"]
[[types]]
name = 'Grid<.*>'
address = "begin()"
unchecked = ["get"]
signed = true
layouts = [{ sizes = ["high", "wide"], strides = ["wide", 1] }]
"""
USER = """#include "support.h"
#include <grids/grid.h>
%s
void apply(const MATRIX &a, const double *x, double *y) {
    for (long i = 0; i < a.high; i++)
        for (long j = 0, k = 0; j < a.wide; j++) y[i] += a.get(i, k++) * x[j];
}
int main() { apply({doubles(30 * 40), 30, 40}, doubles(40), doubles(30)); }
"""


def test_a_user_describes_another_library(both):
    files = {"include/grids/grid.h": GRID, "mine/types/grid.toml": DESCRIPTION}
    write({**files, "a.cpp": USER % "typedef Grid<double> MATRIX;"})
    with recognizer.using(repository="mine"):
        result, ran = both(Path("a.cpp").resolve(), ["-Iinclude"])
    assert b"a.begin()" in result.files[str(Path("a.cpp").resolve())]
    assert library_calls(ran) == ["cblas_dgemv"]


@pytest.mark.parametrize(
    "definition",
    [
        "#ifndef MATRIX\n#define MATRIX Grid<double>\n#endif",
        "#ifdef OTHER\ntypedef Other MATRIX;\n#else\ntypedef Grid<double> MATRIX;\n#endif",
    ],
)
def test_a_class_that_another_build_may_replace_is_left_alone(definition):
    files = {"include/grids/grid.h": GRID, "mine/types/grid.toml": DESCRIPTION}
    write({**files, "a.cpp": USER % definition})
    with recognizer.using(repository="mine"):
        options = recognizer.Options(all=True)
        result = recognizer.rewrite("a.cpp", options, flags=["-Iinclude", f"-I{CASES}"])
    assert {each.status for each in result.verdicts} == {"refused"}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("Grid<.*>", "Grid<("), ('["wide", 1]', "[1]"), ("begin()", "exit(1); x"), ("signed", "sign")],
)
def test_a_fault_in_a_description_names_its_file(right, wrong):
    write({"mine/types/grid.toml": DESCRIPTION.replace(right, wrong), "a.cpp": "void f() {}"})
    with recognizer.using(repository="mine"), pytest.raises(RecognizeError, match=r"grid\.toml"):
        recognizer.facts("a.cpp")
