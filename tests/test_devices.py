"""The files that the kernel targets write: they build, and a later run adds to them."""

import shutil

import pytest

import recognizer
from recognizer.authoring.cases import Case
from tests.device_programs import CHAIN, WEIGH
from tests.programs import CASES, build, library_calls, run
from tests.trees import edited


@pytest.mark.parametrize(
    ("target", "routine"), [("cblas,openmp", "cblas_dgemm"), ("openmp,cblas", "omp parallel for")]
)
def test_targets_are_tried_in_order(source, both, target, routine):
    result, ran = both(source(CHAIN.replace("BETWEEN", "")), target=target)
    assert {verdict.routines for verdict in result.verdicts} == {(routine,)}
    assert len(library_calls(ran)) == 3


@pytest.mark.parametrize("target", ["openmp", "cuda", "opencl"])
def test_a_second_run_changes_nothing(target, tmp_path):
    options, flags = recognizer.Options(target=target, all=True), [f"-I{CASES}"]
    once = tmp_path / "stencils.c"
    shutil.copy(CASES / "loops" / "stencils.c", once)
    text = recognizer.rewrite(once, options, flags=flags).files[str(once)]
    assert text != once.read_bytes()
    once.write_bytes(text)
    again = recognizer.rewrite(once, options, flags=flags)
    assert (again.files[str(once)], again.kernels) == (text, None)


def test_a_later_run_adds_its_kernels_to_the_earlier_ones(source, tmp_path, support, libraries):
    path = source((WEIGH % "no-alias").replace("int main", "/* later */\nint main"))
    added = "void twice(int n, double *x) { for (int i = 0; i < n; i++) x[i] = sin(x[i]); }"
    for replacement in ("/* later */", added):
        path.write_text(edited(path, "/* later */", replacement))
        result = recognizer.rewrite(
            path, recognizer.Options(target="cuda", all=True), flags=[f"-I{CASES}"]
        )
        path.write_bytes(result.files[str(path)])
        kernels = tmp_path / "input.kernels.cu"
        kernels.write_bytes(result.kernels[1])
    assert kernels.read_text().count("begin kernel") == 2
    program = build([path, kernels, support], tmp_path / "new", (), libraries["cuda"], False)
    assert library_calls(run(program)) == ["cudaLaunchKernel"] * 5


@pytest.mark.parametrize("target", ["openmp", "opencl"])
def test_the_output_builds_as_strictly_as_the_original(both, target):
    path = CASES / "plain" / "strict_c89.c"
    assert library_calls(both(path, Case(path).flags, target=target)[1])


@pytest.mark.parametrize("target", ["openmp", "opencl"])
def test_a_remainder_of_the_counter_needs_no_whole_rows(both, source, target):
    path = source("""#include "support.h"
void f(int n, int w, double *x, double *b, double *y) {
    for (int i = 0; i < n; i++) y[i] = x[i / 2] * (i % 3 ? -1 : 1) + b[i % w];
}
int main(void) { f(101, 7, doubles(51), doubles(7), doubles(101)); }
""")
    assert len(library_calls(both(path, target=target)[1])) == 1


@pytest.mark.parametrize(
    ("target", "body"),
    [
        ("openmp", "#pragma omp simd\nfor (int j = 0; j < n; j++) { unknown(); %s }"),
        ("opencl", "#pragma omp parallel for private(t)\n%s"),
    ],
)
def test_the_users_own_pragmas_can_forbid_threads(source, target, body):
    loop = "\nfor (int i = 0; i < n; i++) { t = x[i]; x[i] = t / (1 + t); }\n"
    head = "void unknown(void);\ndouble f(int n, double *x, double t) {\n"
    for pragmas, is_rewritten in ((body, False), (body.partition("\n")[2], True)):
        path = source(f"{head}{pragmas % loop} return t; }}")
        verdicts = recognizer.rewrite(path, recognizer.Options(target=target, all=True)).verdicts
        assert any(each.status != "refused" for each in verdicts) == is_rewritten


@pytest.mark.parametrize(("subscript", "length"), [("2 * i % w", 15), ("(i + 17) % w", 13)])
def test_no_remainder_is_uploaded_that_the_loop_never_reaches(both, source, subscript, length):
    path = source(f"""#include "support.h"
void f(int n, int w, double *x, double *y) {{
    for (int i = 0; i < n; i++) y[i] = 1 / (2 + x[{subscript}]);
}}
void g(int n, double *x, double *y) {{ for (int i = 0; i < n; i++) y[i] = x[(i + 1) % n] - x[i]; }}
int main(void) {{
    f(12, 16, doubles({length}), doubles(12)), f(40, 16, doubles(16), doubles(40));
    g(40, doubles(40), doubles(40));
}}
""")
    assert "_g_" in both(path, target="cuda")[1].log
