"""Vectors as lanes, horizontal sums, remainders, and sums that are cleared after their use."""

import subprocess
from functools import partial

import pytest

from recognizer import frontend
from recognizer.analysis.liveness import Liveness
from recognizer.ir import intrinsics
from recognizer.ir import nest as ir
from recognizer.ir.expressions import Op
from recognizer.ir.printing import print_c
from recognizer.ir.statements import expressions, outermost_loops
from recognizer.normalize.pipeline import normalize
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.registers import lane
from recognizer.normalize.reductions.horizontal_sums import merge_horizontal_sums
from recognizer.normalize.reductions.resets import clear_sums_first
from tests.normalize.nests import conditions, counted, in_function, program, text

PAIR = "typedef double pair __attribute__((vector_size(16))); struct { double a, b; } point;"
ROWS = "t1 < m: {y[t1] = 0.0; t2 < n: {y[t1] = y[t1] + x[t1 * n + t2] * z[t2]}}"


def normal(body, before=PAIR):
    loaded = program(body, before)
    function = loaded.functions[-1]
    loop = next(outermost_loops(function.body))
    inliner = partial(Inliner, function, loaded.definition)
    return normalize(loop, function, Liveness(function), inliner)


def test_split_vectors_reads_all_lanes_before_it_writes_any():
    def copied(to):
        (nest,) = normal(f"for (int i = 0; i < n; i++) *(pair *)({to} + 2 * i) = ((pair *)x)[i];")
        return text(nest)

    assert copied("y") == "t1 < 2 * n: {y[t1] = x[t1]}"
    assert copied("x + 1") == (
        "t1 < n: {lane = x[2 * t1 + 1]; x[2 * t1 + 1] = x[2 * t1]; x[2 * t1 + 2] = lane}"
    )


@pytest.mark.parametrize(
    "body",
    [
        "pair v = {s, t}; y[i] = v[i & 1];",
        "pair v = {s, t}; y[i] = ((float *)&v)[1];",
        "*(pair *)&point.a = ((pair *)x)[i]; z[i] = point.b;",
        "pair v = {s, t}; *(volatile pair *)y = v;",
        "union { pair v; struct { double a[1], b[1]; }; } u; u.v = *(pair *)x; y[i] = u.b[0];",
    ],
)
def test_split_vectors_leaves_what_has_no_fixed_lane(body):
    assert ir.has_opaque(normal(f"for (int i = 0; i < n; i++) {{ {body} }}")[0].body)


def test_a_vector_type_that_another_build_may_widen_is_tested():
    before = "#ifndef B\n#define B 16\n#endif\ntypedef double v __attribute__((vector_size(B)));"
    (nest,) = normal("for (int i = 0; i < n; i++) ((v *)y)[i] = ((v *)x)[i];", before)
    assert conditions(nest)[0].startswith("RECOGNIZE_SAME(v, ")


def test_refuse_separate_lanes_spares_those_that_fold():
    def is_refused(factors):
        loop = f"for (int i = 0; i < n; i++) ((pair *)y)[i] *= (pair){{{factors}}};"
        return ir.has_opaque(normal(loop)[0].body)

    assert (is_refused("s, s"), is_refused("z[0], z[1]")) == (False, True)


def test_each_intrinsic_computes_what_the_processor_does(tmp_path):
    calls = [
        *(f"_mm256_{name}_P(A, B)" for name in ["add", "sub", "mul", "div", "max", "min", "hadd"]),
        *(f"_mm256_{name}_P(A, B)" for name in ("unpacklo", "unpackhi")),
        *(f"_mm256_{name}_P(A, B, A)" for name in ["fmadd", "fmsub", "fnmadd", "fnmsub"]),
        *(f"_mm256_shuffle_P(A, B, {control})" for control in (6, 11)),
        *(f"_mm256_permute2f128_P(A, B, {control})" for control in (0x21, 0x83)),
        *("_mm256_permute_P(A, 9)", "_mm256_extractf128_P(A, 1)", "_mm_shuffle_P(a, b, 1)"),
        *("_mm_add_S(a, b)", "_mm_fmadd_S(a, b, b)", "_mm_dp_P(a, b, 0x32)", "_mm_set_S(a[1])"),
    ]
    floats = "_mm_movehl_ps(a, b)", "_mm_movelh_ps(a, b)", "_mm256_movehdup_ps(A)"
    floats += "_mm256_moveldup_ps(A)", "_mm256_set_m128(a, b)", "_mm_set_ps(a[0], a[1], b[0], b[1])"
    floats += "_mm256_shuffle_ps(A, B, 0xB4)", "_mm256_dp_ps(A, B, 0xD6)", "_mm256_cvtps_pd(a)"
    doubles = "_mm256_permute4x64_pd(A, 0x8D)", "_mm256_movedup_pd(A)", "_mm256_castpd256_pd128(A)"

    def source(statement):
        text = "#include <immintrin.h>\nint printf(const char *, ...);\nint main(void) {\n"
        for letter, d, own in (("s", "", floats), ("d", "d", doubles)):
            text += (
                f"{{ __m256{d} A = {{2, 3, 5, 7{', 11, 13, 17, 19' * (not d)}}}, B = 40 - A * A;"
            )
            text += f"__m128{d} a = {{23, 29{', 31, 37' * (not d)}}}, b = 50 - a;\n"
            spelled = (c.replace("_P", f"_p{letter}").replace("_S", f"_s{letter}") for c in calls)
            text += "".join(map(statement, (*spelled, *own))) + "}\n"
        return text + "for (;;) return 0; }"

    loaded = frontend.load("a.c", source("(void)({});\n".format).encode(), ["-mavx2", "-mfma"])
    found = (
        e.args[0] for e in expressions(loaded.functions[0].body) if getattr(e, "op", "") == ","
    )

    def lanes_of(operand):
        if operand.type.kind != "vector":
            return [operand]
        if isinstance(operand, Op):
            return intrinsics.result_lanes(operand, lanes_of)
        return [lane(operand, index) for index in range(operand.type.length)]

    def compare(call):
        tests = (f"({call})[{i}] != ({print_c(e)})" for i, e in enumerate(lanes_of(next(found))))
        return f'if ({" || ".join(tests)}) printf("{call}\\n");\n'

    (tmp_path / "a.c").write_text(source(compare))
    subprocess.run(["gcc", "-mavx2", "-mfma", "a.c", "-lm"], check=True)
    assert subprocess.run(["./a.out"], capture_output=True, check=True).stdout == b""


@pytest.mark.parametrize(
    ("total", "is_merged"),
    [
        ("t = a + b; if (x[i] > 0) t += s; y[i] = t;", True),
        ("t = a + b; y[i] = t + a;", False),
        ("y[i] = a + b; z[i] = a;", False),
        ("y[i] = a - b;", False),
        ("y[i] = x[i] ? a + z[i] + b : 0;", False),
        ("t = a; if (x[i] > 0) t += b; y[i] = t;", False),
        ("y[i] = a + 0x1p52 - 0x1p52 + b;", False),
    ],
)
def test_merge_horizontal_sums_needs_each_part_once(total, is_merged):
    inner = "for (int j = 0; j < n; j++) a += x[2 * j], b += x[2 * j + 1];"
    nest = counted(f"for (int i = 0; i < m; i++) {{ double a = 0, b = 0; {inner} {total} }}")
    merged = "{sum = sum + x[2 * t2]; sum = sum + x[2 * t2 + 1]}"
    assert (merged in text(merge_horizontal_sums(nest))) == is_merged


@pytest.mark.parametrize(
    ("test", "tail", "is_whole"),
    [
        ("j < (n & ~3)", "for (j = n >> 2 << 2; j < n; j++) T(j);", True),
        ("j + 4 <= n", "switch (n % 4) { case 3: T(n - 3); case 2: T(n - 2); case 1: T(n - 1); }", True),
        ("j + 3 < n", "if (j < n) T(j), j++; if (j < n) T(j), j++; if (j < n) T(j);", True),
        ("j < n / 4 * 4", "if (n & 2) T(j), T(j + 1), j += 2; if (n & 1) T(j);", True),
        ("j < n - 3", "if (n - j > 1) T(j), T(j + 1), j += 2; for (; j < n; j++) T(j);", True),
        ("j < (n & ~7)", "for (j = n & ~3; j < n; j++) T(j);", False),
        ("j + 4 <= n", "switch (n % 4) { case 3: T(j + 2); break; case 2: T(j + 1); case 1: T(j); }", False),
        ("j + 3 < n", "if (j < n) T(j), j++; if (j < n) T(j);", False),
        ("j + 3 < n", "if (n & 2) T(j), T(j + 1); if (n & 1) T(j);", False),
    ],
)  # fmt: skip
def test_an_unrolled_loop_absorbs_a_remainder_that_finishes_it(test, tail, is_whole):
    inner = f"for (j = 0; {test}; j += 4) T(j), T(j + 1), T(j + 2), T(j + 3);"
    loop = f"for (int i = 0; i < m; i++) {{ int j; t = 0; {inner} {tail} y[i] = t; }}"
    (nest,) = normal(loop, "#define T(j) t += x[i * n + (j)] * z[j]")
    assert (text(nest) == ROWS) == is_whole


@pytest.mark.parametrize(
    ("start", "end", "tests"),
    [
        ("0", "a = 0;", []),
        ("s", "a = 0;", ["a <= 0 && a >= 0"]),
        ("0", "if (x[i] > 0) a = 0;", None),
        ("0", "a = 0; a += s;", None),
    ],
)
def test_clear_sums_first_tests_a_start_that_it_does_not_know(start, end, tests):
    inner = "for (int j = 0; j < n; j++) a += x[j];"
    body = f"double a = {start}; for (int i = 0; i < m; i++) {{ {inner} y[i] = a; {end} }}"
    nest, loop, function, _ = in_function(body)
    (new,) = clear_sums_first([nest], loop, function)
    assert (conditions(new) if text(new).startswith("t1 < m: {a = 0.0; ") else None) == tests


def test_a_mask_on_what_is_no_size_needs_no_condition():
    inner = "for (int j = 0; j < n; j++) y[i] += x[j]; if (flags & 1) y[i] *= s;"
    versions = normal(f"for (int i = 0; i < m; i++) {{ {inner} }}", "int flags;")
    assert [conditions(each) for each in versions] == [["flags & 1"], ["!(flags & 1)"]]
