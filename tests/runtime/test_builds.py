"""The support code compiles cleanly in every dialect, alone, and after the user's names."""

from itertools import product

import pytest

from recognizer.transform.support.shield import Shield
from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import (
    C_ONLY,
    CLANG,
    HERE,
    STRICT,
    TYPES,
    build,
    build_strictly,
    compile_c,
    in_every_dialect,
    run,
    single_file,
)
from tests.runtime.product_adapters import LOCALS, RANKS, VARIANTS, step
from tests.standin import header_flags

GEMM = [Unit("gemm", "d")]
NONE = frozenset()


def caller(target, names, variants, cplusplus=False):
    """One file that calls each of these wrappers, valid as C89 and as C++."""
    spelling = {**TYPES, "c": "complex8", "z": "complex16"}
    code = '#include "harness.h"\n'
    for part, name in (("float", "complex8"), ("double", "complex16")):
        if cplusplus:
            code += f"#include <complex>\ntypedef std::complex<{part}> {name};\n"
        else:
            code += f"__extension__ typedef {part} _Complex {name};\n"
    code += "void call(const struct problem *p);\nvoid call(const struct problem *p) {\n"
    units = []
    for name, (variant, (first, last)) in product(names, variants):
        units.append(Unit(name, variant))
        variables = LOCALS.format(input=spelling[first], output=spelling[last])
        variables = variables.replace("(complex8)p->", "(float)p->")
        call = templates_of(target).call(units[-1], step(name, spelling[last]))
        code += f"{{\n{variables}{call}\n}}\n"
    return single_file(target, units, code + "}\n")


@in_every_dialect("cblas", "cublas")
def test_no_warnings(tmp_path, target, compiler, standard):
    flags = ["-DRECOGNIZE_USE_CBLAS"] * (standard in ("c89", "c++20"))
    source = caller(target, RANKS, VARIANTS, "++" in compiler)
    build_strictly(tmp_path, source, compiler, standard, "-fsyntax-only", *flags)


@pytest.mark.parametrize("target", ["cblas", "cublas"])
def test_no_warnings_from_the_optimizer(tmp_path, target):
    source = caller(target, ["gemm", "dot"], [("d", "dd")])
    build(tmp_path, source, f"-I{HERE}", "-c", "-O3", *STRICT, *header_flags())


@pytest.mark.parametrize(
    ("target", "variant"),
    [*product(["cblas"], VARIANTS[1:-2]), *product(["cublas"], VARIANTS[2:5:2])],
    ids=str,
)
def test_each_unit_brings_all_it_needs_and_nothing_unused(tmp_path, target, variant):
    for name in RANKS:
        (tmp_path / f"{name}.c").write_text(caller(target, [name], [variant]))
    flags = [f"-I{HERE}", "-fsyntax-only", *STRICT, *header_flags()]
    compile_c(*tmp_path.glob("*.c"), *flags, compiler=CLANG)


def test_a_support_file_in_c_serves_cplusplus(tmp_path):
    rendered, units = templates_of("cblas"), [Unit("dot", "real"), Unit("dot", "z")]
    (tmp_path / "support.c").write_text(rendered.definitions(units, True, None))
    support = tmp_path / "support.o"
    compile_c("-c", tmp_path / "support.c", "-o", support, "-std=c89", *STRICT, *C_ONLY)
    code = """#include <complex>
    int main() {
        double x[] = {3, 4};
        std::complex<double> z(3, 4), sum;
        recognize_zdot(1, &z, 1, RECOGNIZE_CONJUGATE, &z, 1, RECOGNIZE_AS_IS, &sum);
        return recognize_dot(sizeof *x, 2, x, 1, x, 1) != 25 || sum != 25.0;
    }
    """
    source = rendered.declarations(units, True) * 2 + code
    run(build(tmp_path, source, support, "-lopenblas", compiler="g++"), RECOGNIZE_MIN_WORK=0)


CLASHING = """
#define _POSIX_C_SOURCE 200809L
%s
#define M 2
#define N 2
#define K 2
#define X left
#define min(a, b) a
double a[4] = {1, 2, 3, 4}, c[4], x, y, sum, work, size, xdouble;
int main(void) {
    recognize_dgemm(M, N, K, 1, a, 2, 1, a, 2, 1, RECOGNIZE_OVERWRITE, 0, c, 2, 1);
    return c[3] != 22;
}
"""
MACROS = {"_POSIX_C_SOURCE", "M", "N", "K", "X", "min", "overwrite", "RECOGNIZE_PANEL"}
NAMES = {"a", "c", "x", "y", "sum", "work", "size", "xdouble", "main"}


@pytest.mark.parametrize(
    ("target", "text", "names", "external"),
    [
        ("cblas", "double I, complex, conj;", {"I", "complex", "conj"}, NONE),
        ("cblas", "#include <complex.h>", NONE, NONE),
        ("cblas", "#include <cblas.h>\n#undef xdouble", NONE, NONE),
        ("cblas", "int calloc(int);", NONE, {"calloc"}),
        ("cublas", "typedef int dim3; int float3, y1, I;", {"dim3", "float3", "y1", "I"}, NONE),
        ("cublas", "#include <cuda_runtime.h>", NONE, NONE),
        ("cublas", "#include <cublas_v2.h>\n#include <complex.h>", NONE, NONE),
    ],
)
def test_shielding(tmp_path, standin_flags, target, text, names, external):
    shield = Shield(frozenset(MACROS), frozenset(NAMES | names), frozenset(external))
    assert templates_of(target).can_shield(GEMM, shield)
    (tmp_path / "cuda.h").write_text("#error the project's own cuda.h\n")
    source = single_file(target, GEMM, CLASHING % text, shield)
    assert "#undef _POSIX_C_SOURCE" not in source and "#undef RECOGNIZE_PANEL" not in source
    flags = ["-Doverwrite=1", "-DRECOGNIZE_USE_CBLAS", "-fno-builtin", f"-I{tmp_path}"]
    program = build(tmp_path, source, *flags, *STRICT, *standin_flags, "-lopenblas")
    run(program, RECOGNIZE_MIN_WORK=0)


@pytest.mark.parametrize(
    "shield",
    [
        Shield(NONE, frozenset({"free"}), NONE),
        Shield(NONE, frozenset({"size_t"}), NONE),
        Shield(NONE, frozenset({"CblasNoTrans"}), NONE),
        Shield(NONE, NONE, frozenset({"malloc"})),
        Shield(NONE, NONE, frozenset({"cblas_dgemm"})),
        Shield(frozenset({"stderr"}), NONE, NONE),
    ],
)
def test_a_name_that_the_support_code_needs_cannot_be_shielded(shield):
    assert not templates_of("cblas").can_shield(GEMM, shield)


def test_cplusplus_is_shielded_only_where_the_target_allows(tmp_path):
    shield = Shield(frozenset(MACROS), frozenset(NAMES), NONE, cplusplus=True)
    assert not templates_of("cublas").can_shield(GEMM, shield)
    assert templates_of("cblas").can_shield(GEMM, shield)
    code = CLASHING.replace("#define _POSIX_C_SOURCE 200809L", "") % "#include <vector>"
    source = single_file("cblas", GEMM, code, shield)
    run(build(tmp_path, source, *STRICT, "-lopenblas", compiler="g++"), RECOGNIZE_MIN_WORK=0)
