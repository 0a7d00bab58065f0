"""Support code builds with what the project brings: flags, headers, pragmas and global names."""

import subprocess
from pathlib import Path

import pytest

import recognizer
from recognizer import Options
from recognizer.frontend.unused import unused_in
from tests.commands import invoke
from tests.programs import CASES, assert_same, build, library_calls, rewritten, run
from tests.trees import write

DOT = """double %s(int n, const double *x) {
    double s = 0;
    for (int i = 0; i < n; i++) s += x[i] * x[i];
    return s;
}
"""
WAVES = "void waves(int n, double *x) { for (int i = 0; i < n; i++) x[i] = 1 / (2 + x[i]); }\n"
MAIN = """#include "support.h"
double one(int, const double *), two(int, const double *);
int main(void) { show(one(50, doubles(50))), show(two(60, doubles(60))); }
"""


@pytest.fixture
def calls_after(tmp_path, support, libraries):
    """The library calls of main.c and the sources after a change, which must keep the results."""

    def calls(change, sources, flags=()):
        write({"main.c": MAIN})
        sources = ["main.c", *sources, support]
        expected = run(build(sources, tmp_path / "old", flags, sanitize=False))
        change()
        sources += Path().rglob("*support.c")
        ran = run(build(sources, tmp_path / "new", flags, libraries["cblas"], False))
        assert_same(expected.output, ran.output)
        return library_calls(ran)

    return calls


def test_folders_in_turn_under_the_projects_flags(calls_after):
    """The second run has other flags, and must keep what the first has hidden."""
    tested = "#ifdef incx\n#ifdef X\n#endif\n#endif\n"
    header = f"#ifndef __ASSEMBLER__\nstatic inline {DOT % 'dot'}#endif\n"
    two = '#include "dot.h"\ndouble two(int n, const double *x) { return dot(n, x); }\n'
    assembly = '#include "dot.h"\n.section .note.GNU-stack,"",%progbits\n'
    write({"Makefile": "", "config.h": "#define Y 2\ntypedef char blasint;\n"})
    write({"lib/one.c": tested + DOT % "one", "app/two.c": two, "app/dot.h": header})
    write(
        {"app/start.S": assembly, "flags.h": '#ifndef __ASSEMBLER__\n#include "config.h"\n#endif'}
    )

    def change():
        invoke("transform lib --in-place --all -j1 -- -Dlda=3")
        invoke("transform app --in-place --all -j1 -- -include flags.h")

    flags = ["-DN=50", "-Dlda=3", "-DX=1", "-Dincx=1", "-include", "flags.h"]
    flags += ["-Wfloat-equal", "-Werror"]
    sources = ["lib/one.c", "app/two.c", "app/start.S"]
    assert calls_after(change, sources, flags) == ["cblas_ddot"] * 2


@pytest.mark.parametrize(
    "opening",
    ["#pragma GCC visibility push(hidden)\n", '#ifdef TRACE\n#include "trace.h"\n#endif\n'],
    ids=["a pragma left on", "another build's header"],
)
def test_what_is_in_force_at_the_end_of_a_lone_file(calls_after, opening):
    write({"a.c": opening + DOT % "one" + DOT % "two", "trace.h": "#define getenv(a, b) 0\n"})

    def change():
        invoke("transform a.c --in-place --all")

    assert calls_after(change, ["a.c"], ["-DTRACE", "-fPIC"]) == ["cblas_ddot"] * 2


def test_a_template_in_an_older_build_that_never_uses_it():
    dot = "template <class T> " + (DOT % "dot").replace("double", "T")
    use = "#ifndef QUICK\ndouble f(const double *x) { return dot(500, x); }\n#endif\n"
    write({"a.cpp": dot + use})
    text = rewritten(Path("a.cpp"))
    assert b"cblas_ddot" in text
    write({"a.cpp": text})
    flags = ["-std=c++11", "-DQUICK", "-Wall", "-Wzero-as-null-pointer-constant", "-Werror"]
    assert not unused_in("a.cpp", text, flags)
    subprocess.run(["g++", "-fsyntax-only", *flags, "a.cpp"], check=True)


STUB = "int omp_get_thread_num(void) { return 0; }\n"


@pytest.mark.parametrize(
    ("target", "more", "header", "code"),
    [
        ("openmp", STUB, None, "defines-routine"),
        ("openmp", f"#ifndef _OPENMP\n{STUB}#endif\n", None, None),
        ("opencl", "double time;\n", None, "defines-routine"),
        ("opencl", "static double time;\n", None, None),
        ("openmp", "", "signal.h", "does-not-compile"),
        ("cblas", "", "cblas.h", "does-not-compile"),
        ("cblas", "", "filter.h", None),
    ],
)
def test_the_projects_own_take_the_place_of_a_librarys(target, more, header, code):
    write({"a.c": more + (DOT % "one" if target == "cblas" else WAVES)})
    write({f"include/{header}": "void filter(void);\n"} if header else {})
    options = Options(target=target, all=True)
    result = recognizer.rewrite("a.c", options, flags=["-Iinclude", f"-I{CASES}"])
    assert [each.code for each in result.verdicts] == [code]
