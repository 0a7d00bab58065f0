"""Loops that call helpers in the project's other source files."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import recognizer
from recognizer.driver.cache import Cache
from recognizer.driver.inputs import find_project
from recognizer.driver.jobs import query_project
from recognizer.driver.workers import InProcess, Workers
from tests.commands import invoke
from tests.programs import CASES, assert_same, build, run
from tests.trees import database, write

HERE = Path(__file__).parent
CALLER = """double dot(const double *, const double *, int);
void apply(int m, int n, const double *a, const double *x, double *y) {
    for (int i = 0; i < m; i++) y[i] = dot(a + i * n, x, n);
}
"""
DOT = """double dot(const double *a, const double *b, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}
"""
OTHER_DOT = DOT.replace("a[i] * b[i]", "a[i] - b[i]")


def rewrite_in_place(sources):
    result = recognizer.rewrite(sources, recognizer.Options(all=True), flags=[f"-I{CASES}"])
    write({**result.files, **result.added})
    return result


def products(result):
    taken = (each for each in result.verdicts if each.status != "refused")
    return {
        v.function.rpartition("::")[2]: v for v in taken if v.routines[0][-4:] in ("gemm", "gemv")
    }


@pytest.fixture
def project(support, libraries):
    """Rewrites a copy of a folder. The function that it gives compares the two in a build."""

    def rewritten(name):
        shutil.copytree(HERE / name, ".", dirs_exist_ok=True)
        sources = sorted(str(each) for each in Path().glob("*.c*"))
        result = rewrite_in_place(sources)

        def compare(*flags):
            old = [*(HERE / name / each for each in sources), support]
            new = [*sources, "recognize_support.c", support]
            before = run(build(old, Path("old").resolve(), ["-O0", *flags]))
            after = run(build(new, Path("new").resolve(), ["-O0", *flags], libraries["cblas"]))
            assert_same(before.output, after.output)
            return [each[-4:] for each in after.paths if each[-4:] in ("gemm", "gemv")]

        return sources, result, compare

    return rewritten


def test_products_of_helpers_in_other_files(project):
    sources, result, compare = project("project")
    named = {
        line.split("(")[0][5:]
        for line in Path("main.c").read_text().splitlines()
        if line.startswith("void gem")
    }
    assert products(result).keys() == named
    assert products(result)["gemm_through_two_files"].notes == (
        "rests on axpy_by_way_of_another in other.c, and axpy in vec.c",
    )
    assert b"It rests on dot in vec.c." in result.files["main.c"]
    assert b"cblas_ddot" in result.files["vec.c"]
    assert compare() == ["gemm"] * 5 + ["gemv"] * 2
    assert compare("-DSINGLE", "-DSUBTRACT").count("gemm") == 3
    assert rewrite_in_place(sources).files == result.files


def test_methods_overloads_and_classes_in_other_files(project):
    _, result, compare = project("classes")
    assert "Ramp::apply in main.cpp" in products(result)["gemv_then_a_virtual_call"].notes[0]
    assert compare() == ["gemm", "gemv", "gemv", "gemv"]


@pytest.mark.parametrize(
    ("files", "is_found"),
    [
        ({"dot.c": DOT}, True),
        ({"dot.c": DOT, "own.c": "static " + OTHER_DOT}, True),
        ({"dot.c": DOT, "uses.c": CALLER.replace("apply", "again")}, True),
        ({"dot.c": "static " + DOT}, False),
        ({"dot.c": DOT, "rival.c": OTHER_DOT}, False),
        ({"dot.c": DOT, "rival.c": f"#ifdef OTHER\n{OTHER_DOT}#endif\n"}, False),
        ({"dot.c": DOT, "rival.cu": OTHER_DOT}, False),
        ({"dot.c": DOT, "rival.c": OTHER_DOT.replace("*a", "a[static 1]")}, False),
        ({"dot.c": DOT, "rival.c": "#ifdef ONE_FILE\nstatic\n#endif\n" + OTHER_DOT}, False),
        ({"dot.c": DOT, "rival.c": "#define F dot\n" + OTHER_DOT.replace("dot", "F")}, False),
        ({"dot.c": DOT, "rival.c": "#define MAKE(f) double f() { return 0; }\nMAKE(dot)"}, False),
        (
            {"dot.c": DOT, "rival.c": "double dot(a, b, n) double *a, *b; int n; { return n; }"},
            False,
        ),
        ({"dot.c": "__attribute__((weak)) " + DOT}, False),
        ({"dot.c": "#pragma weak dot\n" + DOT}, False),
        ({"dot.c": DOT.replace("int n", "long n")}, False),
        ({"dot.cpp": DOT}, False),
        ({"dot.cpp": 'extern "C" ' + DOT}, True),
        ({"dot.c": DOT + "error"}, False),
        ({"program.c": DOT + "int main(void) {}"}, False),
        ({"tests/dot.c": DOT}, False),
    ],
)
def test_only_a_sole_ordinary_definition_is_followed(files, is_found):
    write({"caller.c": CALLER, **files})
    caller = next(
        each for each in find_project(["."], None, (), ()).inputs if "caller" in each.path
    )
    found, _ = query_project([caller], "matrix_vector_product", InProcess())
    assert bool(found.matches) == is_found


def test_a_file_of_a_database_is_read_with_the_others():
    write({"caller.c": CALLER, "dot.c": DOT})
    database(["caller.c"], ["dot.c"])
    invoke("query -p build caller.c matrix_vector_product")
    assert "cblas_dgemv" in invoke("explain -p build caller.c:3").output


def test_the_cache_follows_the_helpers_file_and_its_rivals():
    def is_found():
        caller = find_project(["."], None, (), ()).inputs[0]
        cached = replace(workers, cache=Cache())
        return bool(query_project([caller], "matrix_vector_product", cached)[0].matches)

    with Workers(1).kept() as workers:
        write({"caller.c": CALLER, "main.c": ""})
        assert not is_found()
        write({"dot.c": DOT})
        assert is_found()
        write({"dot.c": OTHER_DOT})
        assert not is_found()
        write({"dot.c": DOT})
        assert is_found()
        write({"main.c": OTHER_DOT})
        assert not is_found()
