"""Sparse products give the loop's result, and their guard refuses what they cannot take."""

import pytest

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import (
    CLANG,
    DIALECTS,
    HERE,
    LOGGED,
    SANITIZE,
    build,
    build_strictly,
    operand,
    paths_taken,
    run,
    single_file,
)
from tests.runtime.counting import counted, fail_each_call
from tests.standin import real_flags

NAMES = ("sparse_rows", "sparse_columns")
STEP = {name: operand(f"p->{name}", "1") for name in ("start", "index", "value")}
STEP |= {name: operand(f"p->{name}", f"p->{name}_stride") for name in ("indexed", "dense")}
STEP |= {"n": "p->n", "alpha": "p->alpha", "beta": "p->beta"}
TYPES = """
typedef %s ELEMENT;
typedef %s START;
typedef %s INDEX;
struct sparse {
    int by_rows, overwrite;
    long n, indexed_stride, dense_stride;
    START *start;
    INDEX *index;
    ELEMENT *value, *indexed, *dense, alpha, beta;
};
int product(const struct sparse *p);
"""


def source(variant="d", types=("double", "int", "int"), main='#include "sparse.c"\n'):
    """`product` makes a call as a rewritten region does, and returns whether its guard held."""
    rows, columns = units = [Unit(name, variant) for name in NAMES]
    rendered = templates_of("cublas")
    code = TYPES % types + "int product(const struct sparse *p) {\n"
    for unit, overwrite, chosen in [
        (rows, True, "p->by_rows && p->overwrite"),
        (rows, False, "p->by_rows && !p->overwrite"),
        (columns, False, "!p->by_rows"),
    ]:
        step = STEP | {"overwrite": overwrite}
        tests = [chosen, *(rendered.part(unit, name, step) for name in ("pays", "guard"))]
        call = rendered.call(unit, step)
        code += f"if ({' && '.join(tests)}) {{\n{call}\nreturn 1;\n}}\n"
    return single_file("cublas", units, code + "return 0;\n}\n" + main)


def paths(letter, *taken):
    return {(letter + name, path) for name in NAMES for path in taken}


@pytest.mark.parametrize(
    ("variant", "letter", "types"),
    [
        ("d", "d", ("double", "int", "int")),
        ("s", "s", ("float", "unsigned long", "unsigned")),
        ("real", "d", ("double", "unsigned", "long long")),
        ("real", "l", ("long double", "long", "int")),
    ],
)
def test_on_the_stand_in(tmp_path, standin_flags, variant, letter, types):
    program = build(tmp_path, source(variant, types), f"-I{HERE}", *SANITIZE, *standin_flags)
    _, log = counted(program, 1500, **LOGGED)
    assert paths_taken(log) == paths(letter, "loop" if letter == "l" else "cusparseSpMV")


def test_only_a_setting_reaches_the_device(tmp_path, standin_flags):
    program = build(tmp_path, source(), f"-I{HERE}", *standin_flags)
    run(program, 100, status=2, RECOGNIZE_LOG=1)
    counts, log = counted(program, 100, RECOGNIZE_LOG=1, RECOGNIZE_MIN_WORK="1e18")
    assert counts["calls"] == 0 and paths_taken(log) == paths("d", "loop")


def test_failing_each_call_in_turn(tmp_path, standin_flags):
    program = build(tmp_path, source(), f"-I{HERE}", *SANITIZE, *standin_flags)
    counts = fail_each_call(program, 6)
    assert counts["cusparseSpMV"] > 2 and counts["cusparseCreate"] == 1


def test_on_nvidias_libraries_without_a_device(tmp_path):
    log = run(build(tmp_path, source(), f"-I{HERE}", *real_flags()), 100, **LOGGED).stderr
    assert log.count("cannot use the GPU") == 1 and paths_taken(log) == paths("d", "loop")


def test_without_cusparse(tmp_path, standin_flags):
    hidden = source().replace("<cusparse.h>", "<no_cusparse.h>")
    program = build(tmp_path, hidden, f"-I{HERE}", "-Wall", *standin_flags)
    counts, log = counted(program, 100, **LOGGED)
    assert counts["calls"] == 0 and paths_taken(log) == paths("d", "loop")


# Both vectors lie in `v`. Each line changes a sound matrix, and says whether the guard holds.
GUARDED = """
#include <assert.h>
#define CASE(holds, change) for (int rows = 0; rows < 2; rows++) { \\
    START start[] = {0, 2, 4}; \\
    INDEX index[] = {3, 1, 1, 2}; \\
    ELEMENT value[4] = {0}, v[12] = {0}; \\
    struct sparse p = {rows, 0, 2, 1, 1, start, index, value, v + 2, v + 8, 1, 1}; \\
    ELEMENT **output = rows ? &p.dense : &p.indexed; \\
    change; \\
    assert(product(&p) == (holds)); \\
}
int main(void) {
    CASE(1, p.dense = v + 1)
    CASE(0, p.dense = v + 2)
    CASE(0, p.dense = v + 5)
    CASE(1, p.dense = v + 6)
    CASE(0, (p.dense = v + 6, p.dense_stride = -1))
    CASE(0, *output = value)
    CASE(1, p.value = rows ? p.indexed : p.dense)
    CASE(0, *output = (ELEMENT *)start)
    CASE(0, *output = (ELEMENT *)index)
    CASE(0, index[1] = 3)
    CASE(0, index[1] = -1)
    CASE(0, start[2] = 1)
    CASE(0, start[0] = -1)
    CASE(0, (start[1] = start[2] = 0, p.index = 0, p.value = 0))
    CASE(0, (p.n = 0, p.start = 0))
    CASE(0, p.alpha = __builtin_inff())
}
"""


@pytest.mark.parametrize("integer", ["int", "unsigned", "unsigned long"])
def test_the_guard(tmp_path, standin_flags, integer):
    text = source("s", ("float", integer, integer), GUARDED)
    counted(build(tmp_path, text, *standin_flags), RECOGNIZE_MIN_WORK=0)


@pytest.mark.parametrize(("compiler", "standard"), DIALECTS)
def test_no_warnings(tmp_path, compiler, standard):
    text = source("real", main="")
    build_strictly(tmp_path, text, compiler, standard, "-fsyntax-only")


@pytest.mark.parametrize(("compiler", "flag"), [("gcc", "-O3"), (CLANG, "-O0")])
def test_no_warnings_from_one_variant(tmp_path, compiler, flag):
    build_strictly(tmp_path, source(main=""), compiler, "c99", "-c", flag)
