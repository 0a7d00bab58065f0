"""Contractions and convolutions give the loop's result, by the path that they should take."""

import pytest

from recognizer.transform.support.shield import Shield
from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import (
    CLANG,
    HERE,
    LOGGED,
    SANITIZE,
    build,
    build_strictly,
    in_every_dialect,
    operand,
    paths_taken,
    run,
    single_file,
)
from tests.runtime.counting import counted, fail_each_call
from tests.standin import real_flags

KINDS = {kind[0]: kind for kind in ("batch", "row", "column", "sum")}
NESTS = ["s", "bs", "rs", "sc", "rcs", "brcs", "bbrsc", "rrcs", "rccsss", "rcrcss", "brcsbrcsbrcs"]
TINY_BLOCKS = ["-DRECOGNIZE_PANEL=5", "-DRECOGNIZE_MAX_INDEX=640"]


def step(kinds, counts, a, b, c, **others):
    """Each of the last four is a string of C expressions, with an operand's address first."""
    operands = {name: operand(*text.split()) for name, text in zip("abc", (a, b, c), strict=True)}
    usual = {"alpha": "1", "beta": "0", "overwrite": True, "counts": counts.split()}
    return usual | operands | {"kinds": [KINDS[kind] for kind in kinds]} | others


def adapters(target, unit, nests=NESTS):
    """A file for tensors.c, which calls the unit for each of these lists of loops."""
    code = '#include "tensors.h"\n'
    for kinds in nests:
        loops = range(len(kinds))
        counts = " ".join(f"p->count[{i}]" for i in loops)
        operands = [
            " ".join([f"p->at[{o}]", *(f"p->stride[{o}][{i}]" for i in loops)]) for o in range(3)
        ]
        general = step(kinds, counts, *operands, alpha="p->alpha", beta="p->beta")
        first, second = (
            templates_of(target).call(unit, general | {"overwrite": mode}) for mode in (True, False)
        )
        code += f"static void run_{kinds}(const struct contraction *p) {{\n"
        code += f"if (p->overwrite) {first}\nelse {second}\n}}\n"
    rows = "".join(f'{{"{kinds}", run_{kinds}}}, ' for kinds in nests)
    return single_file(
        target, [unit], f"{code}const struct adapter adapters[] = {{{rows}{{0, 0}}}};\n"
    )


def harness(folder, source, element, *flags):
    return build(folder, source, f"-I{HERE}", f"-DELEMENT={element}", HERE / "tensors.c", *flags)


@pytest.mark.parametrize(
    ("unit", "element", "flags"),
    [
        (Unit("contract", "d"), "double", SANITIZE),
        (Unit("convolve", "s"), "float", SANITIZE + TINY_BLOCKS),
        (Unit("contract", "s"), "float", ["-O3", "-march=native"]),
        (Unit("convolve", "real"), "double", TINY_BLOCKS),
        (Unit("contract", "real"), "float", []),
    ],
)
def test_on_openblas(tmp_path, unit, element, flags):
    program = harness(tmp_path, adapters("cblas", unit), element, *flags, "-lopenblas")
    letter = element[0].replace("f", "s")
    paths = ["loop", *(f"cblas_{letter}{routine}" for routine in ("gemm", "gemv", "dot"))]
    assert paths_taken(run(program, 300, **LOGGED).stderr) == {
        (letter + unit.name, p) for p in paths
    }
    run(program, 50)


def test_long_double_runs_the_loop(tmp_path):
    source = adapters("cblas", Unit("contract", "real"))
    program = harness(tmp_path, source, "long double", "-lopenblas")
    assert paths_taken(run(program, 100, **LOGGED).stderr) == {("lcontract", "loop")}


def test_without_memory_for_panels(tmp_path):
    source = adapters("cblas", Unit("contract", "d"), ["rcrcss"])
    starved = "#include <stdlib.h>\n#define malloc(bytes) NULL\n" + source
    loops = [
        run(harness(tmp_path, text, "double", "-lopenblas"), 100, **LOGGED).stderr.count("-> loop")
        for text in (source, starved)
    ]
    assert loops[1] > loops[0] + 30


@pytest.mark.parametrize(
    ("letter", "element", "flags"), [("d", "double", SANITIZE), ("s", "float", TINY_BLOCKS[:1])]
)
def test_on_the_stand_in(tmp_path, standin_flags, letter, element, flags):
    source = adapters("cublas", Unit("contract", letter))
    _, log = counted(harness(tmp_path, source, element, *flags, *standin_flags), 200, **LOGGED)
    routines = ("gemmStridedBatched", "gemm", "gemv", "dot")
    expected = {"loop", *(f"cublas{letter.upper()}{routine}" for routine in routines)}
    assert {path for _, path in paths_taken(log)} == expected


def test_on_nvidias_libraries_without_a_device(tmp_path):
    source = adapters("cublas", Unit("contract", "real"), ["brcs", "rccsss"])
    flags = [*real_flags(), "-DRECOGNIZE_USE_CBLAS", "-lopenblas"]
    log = run(harness(tmp_path, source, "double", *flags), 50, **LOGGED).stderr
    assert log.count("cannot use the GPU") == 1 and "-> cblas_dgemm" in log


# Seven products of ones, 4 x 5 x 6, into a `c` that starts as 100s.
BATCH = """
static double a[900], b[900], c[900];
int main(void) {
    int written = 0, untouched = 0;
    for (int i = 0; i < 900; i++) a[i] = b[i] = 1, c[i] = 100;
    %s
    for (int i = 0; i < 900; i++) written += c[i] == %d, untouched += c[i] == 100;
    return written != 140 || untouched != 760;
}
"""


def batch(folder, flags, a, b, c, overwrite=True):
    unit = Unit("contract", "d")
    products = step("brcs", "7 4 5 6", a, b, c, overwrite=overwrite, beta="2")
    code = BATCH % (templates_of("cublas").call(unit, products), 6 if overwrite else 206)
    return build(folder, single_file("cublas", [unit], code), *flags)


@pytest.mark.parametrize("overwrite", [True, False])
@pytest.mark.parametrize("c", ["c 20 5 1 0", "c 50 7 1 0"], ids=["dense", "padded"])
def test_failing_each_call_in_turn(tmp_path, standin_flags, c, overwrite):
    flags = [*SANITIZE, *standin_flags]
    program = batch(tmp_path, flags, "a 100 10 0 1", "b 6 0 42 1", c, overwrite)
    assert fail_each_call(program)["cublasDgemmStridedBatched"] == 1


@pytest.mark.parametrize(
    ("a", "b", "elements"),
    [
        ("a 24 6 0 1", "b 30 0 1 5", 7 * (24 + 30)),
        ("a 6 42 0 1", "b 6 0 42 1", 7 * (24 + 30)),
        ("a 100 10 0 1", "b 0 0 1 5", 7 * 24 + 30),
    ],
    ids=["dense", "interleaved", "padded and shared"],
)
def test_a_batch_is_one_call_and_three_transfers(tmp_path, standin_flags, a, b, elements):
    program = batch(tmp_path, standin_flags, a, b, "c 20 5 1 0")
    counts, _ = counted(program, RECOGNIZE_MIN_WORK=0)
    assert counts["cublasDgemmStridedBatched"] == 1
    assert counts["cudaMemcpy"] + counts.get("cudaMemcpy2D", 0) == 3
    assert (counts["bytes_to_device"], counts["bytes_to_host"]) == (8 * elements, 8 * 7 * 20)


SCORES = step("brcs", "h n n d", "q d h*d 0 1", "k d 0 h*d 1", "out n*n n 1 0", alpha="0.25f")
PRODUCTS = step("brcs", "h n n d", "q n*d d 0 1", "k n*d 0 1 n", "out n*n n 1 0")
FIXED = PRODUCTS | {"counts": ["h", "16", "16", "16"]}
LAYER = step("rccsss", "h n n d 3 3", "q 9*d 0 0 9 3 1", "k 0 w 1 w*w w 1", "out n*n n 1 0 0 0")


def test_the_call_has_a_line_for_each_loop():
    assert templates_of("cblas").call(Unit("contract", "s"), SCORES) == (
        "recognize_scontract(0.25f, q, k, RECOGNIZE_OVERWRITE, 0, out, 4,\n"
        "    RECOGNIZE_BATCH_LOOP(h, d, d, n*n),\n"
        "    RECOGNIZE_ROW_LOOP(n, h*d, n),\n"
        "    RECOGNIZE_COLUMN_LOOP(n, h*d, 1),\n"
        "    RECOGNIZE_SUM_LOOP(d, 1, 1));"
    )


@pytest.mark.parametrize(
    ("name", "shape", "paying", "idle"),
    [
        ("contract", SCORES, [(4, 23, 16)], [(100000, 3, 3), (1, 8, 8), (9, 500, 1), (0, 99, 99)]),
        (
            "contract",
            PRODUCTS,
            [(100, 32, 32), (100, 16, 16)],
            [(100000, 4, 4), (9, 1, 5000), (9, 500, 4)],
        ),
        ("contract", FIXED, [], [(100000, 16, 16)]),
        ("convolve", LAYER, [(32, 30, 16)], [(8, 30, 16), (1, 1000, 1), (32, 1, 1)]),
        ("convolve", LAYER | {"ordered": True}, [(8, 30, 16)], [(1, 1000, 1)]),
    ],
)
def test_what_pays(tmp_path, name, shape, paying, idle):
    unit = Unit(name, "s")
    code = "#include <stdlib.h>\nint main(int argc, char **argv) {\n"
    code += "int h = atoi(argv[1]), n = atoi(argv[2]), d = atoi(argv[3]);\n"
    code += f"return argc == 4 && {templates_of('cblas').part(unit, 'pays', shape)};\n}}\n"
    program = build(tmp_path, single_file("cblas", [unit], code), "-lopenblas")
    for sizes in paying + idle:
        run(program, *sizes, status=int(sizes in paying))
        run(program, *sizes, status=1, RECOGNIZE_MIN_WORK=0)


def caller(target, units, shield=None):
    code = "void call(int h, int n, int d, int w, const float *q, const float *k, float *out)"
    code = f"{code};\n{code} {{\n"
    for unit in units:
        test, call = (templates_of(target).part(unit, key, LAYER) for key in ("pays", "call"))
        code += f"if ({test}) {{\n{call}\n}}\n"
    return single_file(target, units, code + "}\n", shield)


@in_every_dialect("cblas", "cublas")
def test_no_warnings(tmp_path, target, compiler, standard):
    source = caller(target, [Unit("contract", "real"), Unit("convolve", "s")])
    build_strictly(tmp_path, source, compiler, standard, "-fsyntax-only")


@pytest.mark.parametrize("target", ["cblas", "cublas"])
@pytest.mark.parametrize(("compiler", "flag"), [("gcc", "-O3"), (CLANG, "-O0")])
def test_alone_and_after_the_users_names(tmp_path, target, compiler, flag):
    units = [Unit("convolve", "s")]
    names = frozenset({"a", "t", "loop", "plan", "depth", "panel", "count", "batch", "run"})
    shield = Shield(frozenset({"N", "index"}), names, frozenset())
    assert templates_of(target).can_shield(units, shield)
    source = f"double {', '.join(sorted(names))};\n#define index 1\n" + caller(
        target, units, shield
    )
    build_strictly(tmp_path, source, compiler, "c99", "-c", flag)
