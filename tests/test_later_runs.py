"""A rewritten file lives on: it is edited, formatted, and rewritten again."""

import re
import shutil
from pathlib import Path

import pytest

import recognizer
from recognizer.frontend import markers
from recognizer.transform.rewrite.splicing import units_in
from recognizer.transform.support.templates import templates_of
from tests.commands import cli, invoke
from tests.programs import CASES, assert_same, build, library_calls, rewritten, run
from tests.runtime.building import compile_c
from tests.standin import header_flags
from tests.trees import write

FLAT = CASES / "plain" / "gemm_flat.c"
FORMAT_1 = Path(__file__).with_name("format1")
DOT = "double %s(int n, double *x) { double s = 0; while (n--) s += x[n] * x[n]; return s; }\n"
MAIN = """#include "support.h"
double one(int, double *), two(int, double *);
int main(void) { show(one(50, doubles(50))), show(two(60, doubles(60))); }
"""


@pytest.fixture
def calls_of(tmp_path, support, libraries):
    """Builds sources that define `one` and `two`, checks their results, and gives their calls."""

    def calls(*sources):
        write({"main.c": MAIN, "plain.c": DOT % "one" + DOT % "two"})
        expected = run(build(["main.c", "plain.c", support], tmp_path / "old"))
        ran = run(build(["main.c", *sources, support], tmp_path / "new", link=libraries["cblas"]))
        assert_same(expected.output, ran.output)
        return library_calls(ran)

    return calls


@pytest.mark.parametrize("is_appended", [False, True], ids=["before main", "at the very end"])
def test_a_loop_added_later_joins_the_earlier_support_code(
    source, tmp_path, support, libraries, is_appended
):
    head, main = "float more(int n, float *x)", "int main(void) {"
    dot = head + " { float s = 0; while (n--) s += x[n] * x[n]; return s; }\n"
    before, after = (f"{head};\n", dot) if is_appended else (dot, "")

    def extended(text):
        return source(text.replace(main, f"{before}{main} showf(more(50, floats(50)));") + after)

    expected = run(build([extended(FLAT.read_text()), support], tmp_path / "old"))
    text = rewritten(extended(rewritten(FLAT).decode()))
    ran = run(build([source(text), support], tmp_path / "new", link=libraries["cblas"]))
    assert_same(expected.output, ran.output)
    assert library_calls(ran) == ["cblas_sdot", "cblas_dgemm"]
    assert text.count(b"begin support") == text.count(b"begin declarations") == 1
    assert len(markers.regions(text)) == 2


def test_markers_that_a_formatter_has_wrapped_are_still_known(source):
    def wrapped(comment):
        return b"/* " + b"\n * ".join(comment[1].split()) + b"\n */"

    text = re.sub(rb"/\* (recognize: [^*]*)\*/", wrapped, rewritten(FLAT))
    path = source(text.decode() + "void g(int n, float *x) { while (n--) x[n] *= 2; }\n")
    result = recognizer.rewrite(path, recognizer.Options(all=True), flags=[f"-I{CASES}"])
    assert [each.function for each in result.verdicts if each.status != "refused"] == ["g"]
    again = result.files[str(path)]
    assert markers.support(again, "").units > markers.support(text, "").units
    assert again.count(b"recognize:\n * begin") == 0


def test_a_file_can_gain_a_further_target(source, tmp_path, support, libraries):
    waves = "void waves(int n, double *x) { for (int i = 0; i < n; i++) x[i] = 1 / (2 + x[i]); }\n"
    main = "int main(void) {"
    path = source(FLAT.read_text().replace(main, f"{waves}{main} waves(50, doubles(50));"))
    expected = run(build([path, support], tmp_path / "old"))
    source(rewritten(path).decode())
    with pytest.raises(recognizer.RecognizeError, match="as in --target cblas,OTHER"):
        rewritten(path, target="openmp")
    source(rewritten(path, target="cblas,openmp").decode())
    link = [*libraries["cblas"], *libraries["openmp"]]
    ran = run(build([path, support], tmp_path / "new", link=link))
    assert_same(expected.output, ran.output)
    assert library_calls(ran) == ["omp", "cblas_dgemm"]


def test_a_function_added_above_the_declarations(calls_of):
    write({"a.c": DOT % "one"})
    write({"a.c": DOT % "two" + rewritten(Path("a.c")).decode()})
    invoke("transform a.c --in-place")
    assert calls_of("a.c") == ["cblas_ddot"] * 2


@pytest.mark.parametrize("again", ["p", "p/a.c"])
def test_a_project_keeps_its_one_support_file(calls_of, again):
    write({"p/a.c": DOT % "one"})
    cli("transform p --in-place")
    for file, more in (("p/a.c", DOT % "two"), ("p/recognize_support.c", "")):
        write({file: f"/* A licence. */\n{Path(file).read_text()}{more}"})
    cli(f"transform {again} --in-place")
    assert calls_of(*Path("p").glob("*.c")) == ["cblas_ddot"] * 2


def test_a_source_with_an_include_guard_can_still_be_included_twice(calls_of):
    write({"a.c": f"#ifndef A\n#define A\n{DOT % 'one'}{DOT % 'two'}#endif\n"})
    invoke("transform a.c --in-place")
    write({"twice.c": '#include "a.c"\n' * 2})
    assert calls_of("twice.c", "a.support.c") == ["cblas_ddot"] * 2


def test_a_directive_stays_with_the_loop_that_it_was_said_of(source):
    path = source("""#include "support.h"
void f(int n, double *y, const double *x, double *u, const double *v) {
    for (int i = 0; i < n; i++) y[i] += 2 * x[i]; // recognize: no-alias
    for (int i = 0; i < n; i++) u[i] += 3 * v[i];
}
int main(void) { double *u = doubles(21); f(20, doubles(20), doubles(20), u + 1, u); }
""")
    source(rewritten(path, only=f"{path}:3").decode())
    (verdict,) = recognizer.rewrite(path, flags=[f"-I{CASES}"]).verdicts
    assert verdict.detail == "u overlaps v"


def test_no_kernel_is_put_inside_an_earlier_hold(source):
    path = source("""double a[4000], b[4000], c[4000];
int k[4000];
int f(void) {
    for (int i = 1; i < 3999; i++) b[i] = a[i - 1] + a[i + 1];
    for (int i = 0; i < 4000; i++) k[i] = 3 * i + 1;
    int first = k[7];
    for (int i = 1; i < 3999; i++) c[i] = b[i - 1] * b[i + 1];
    return first;
}
""")
    once = rewritten(path, target="opencl", only=[f"{path}:4", f"{path}:7"])
    assert markers.holds(once) and rewritten(source(once.decode()), target="opencl") == once


def test_a_later_kernel_never_replaces_that_of_another_file():
    step = "static void run(int n, double *x) { for (int i = 0; i < n; i++) x[i] = %d / x[i]; }"
    write({"p/step.c": step % 2})
    cli("transform . --target cuda --in-place")
    kernels = Path("recognize_kernels.cu").read_text()
    write({"q/step.c": step % 3})
    assert "another kernel" in cli("transform . --target cuda --in-place", 2).stderr
    assert Path("recognize_kernels.cu").read_text() == kernels


def test_a_project_takes_over_the_support_file_of_an_earlier_run(calls_of):
    write({"p/a.c": DOT % "one", "p/b.c": DOT % "two"})
    invoke("transform p/a.c --in-place --support p/mine.c")
    cli("transform p --in-place")
    assert calls_of(*Path("p").glob("*.c")) == ["cblas_ddot"] * 2


def test_a_new_output_keeps_the_kernels_of_its_input():
    loop = "for (int i = 0; i < n; i++) x[i] = 2 / x[i];\n"
    write({"a.c": f"void f(int n, double *x) {{\n{loop}}}\nvoid g(int n, float *x) {{ {loop}}}"})
    invoke("transform a.c --target cuda --only a.c:2 -o b.c")
    invoke("transform b.c --target cuda -o c.c")
    launched, defined = (
        {name for name, _, _ in markers.kernels(Path(file).read_bytes())}
        for file in ("c.c", "c.kernels.cu")
    )
    assert launched == defined and len(defined) == 2


def test_a_file_joins_the_support_file_of_a_header_that_it_includes(calls_of):
    write({"two.h": DOT % "two", "a.c": '#include "two.h"\n' + DOT % "one"})
    invoke("transform two.h --in-place")
    invoke("transform a.c --in-place")
    assert calls_of("a.c", *Path().glob("*.support.c")) == ["cblas_ddot"] * 2


def test_the_include_leads_from_the_output_to_the_header(calls_of):
    write({"a.c": DOT % "one" + DOT % "two", "gen/keep": "", "out/deep/keep": ""})
    invoke("transform a.c -o out/b.c --support gen/s.c")
    invoke("transform out/b.c -o out/deep/c.c --support gen/s.c")
    first, *rest = Path("out/deep/c.c").read_text().splitlines()
    assert first.startswith('#include "../../gen/s.support.h"') and rest[0].startswith("double one")
    assert calls_of("out/deep/c.c", "gen/s.c") == ["cblas_ddot"] * 2


def test_a_project_of_format_1_is_upgraded_once(calls_of):
    """`outside.c` shares the support file, but no later run sees it."""
    shutil.copytree(FORMAT_1 / "project", "p")
    Path("p/outside.c").rename("outside.c")
    assert cli("transform p --diff").stdout == ""
    write({"p/new.c": (DOT % "three").replace("double", "float")})
    cli("transform p --in-place")
    assert Path("p/a.c").read_text().startswith('#include "recognize_support.h"')
    assert cli("transform p --diff").stdout == ""
    assert calls_of(*Path("p").glob("*.c"), "outside.c") == ["cblas_ddot"] * 2


def test_every_function_that_format_1_declared_is_still_defined_with_its_type():
    old = (FORMAT_1 / "every_unit.h").read_text()
    found = markers.declarations(old.encode(), "")
    new = templates_of(found.target).definitions(units_in(old.encode(), found), separate=True)
    function = r"(?m)^\w[\w *]*\b(recognize_\w+)\([^;{]*"
    declared, defined = (
        set(re.findall(f"{function};", old)),
        set(re.findall(rf"{function}\{{", new)),
    )
    assert len(declared) > 60 and declared - defined == set()
    write({"both.c": old + new})
    compile_c("both.c", "-fsyntax-only", "-w", *header_flags())
