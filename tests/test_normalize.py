"""Each pass by itself: what it makes of a spelling, and what it leaves alone."""

from dataclasses import replace

import pytest

from recognizer import frontend
from recognizer.analysis.liveness import Liveness
from recognizer.analysis.traps import safeguards
from recognizer.base.errors import RecognizeError
from recognizer.ir import nest as ir
from recognizer.ir import statements as source
from recognizer.ir.printing import describe
from recognizer.ir.traversal import variables
from recognizer.normalize.arrays.ragged_rows import even_out_rows
from recognizer.normalize.induction.conditions import gather_conditions
from recognizer.normalize.induction.counted import count_loops
from recognizer.normalize.loops.clipping import clip_loops
from recognizer.normalize.loops.first_iteration import peel_first_iterations
from recognizer.normalize.loops.fission import split_scratch_loops
from recognizer.normalize.loops.flattening import unflatten
from recognizer.normalize.loops.folding import fold_loops
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.jumps import structure
from recognizer.normalize.prepare.side_effects import separate_effects
from recognizer.normalize.prepare.small_arrays import split_small_arrays
from recognizer.normalize.reductions.accumulators import forward_accumulators
from recognizer.normalize.reductions.partial_sums import merge_partial_sums
from recognizer.normalize.reductions.staging import stage_sums
from recognizer.normalize.reductions.temporaries import substitute_temporaries
from recognizer.normalize.reductions.terms import split_terms
from recognizer.normalize.reductions.zero_skips import drop_zero_skips

PARAMETERS = "int m, int n, double *x, double *y, double *z, double s, double t"


def program(body, before="", name="input.c"):
    text = f"{before}\ndouble f({PARAMETERS}) {{ {body} return s; }}"
    return frontend.load(name, text.encode(), [])


def separated(body, before="", name="input.c", first=lambda function: function):
    loaded = program(body, before, name)
    function = first(loaded.functions[-1])
    loop = next(source.outermost_loops(function.body))
    block = separate_effects((loop,), Inliner(function, loaded.definition))
    return block, Liveness(function).after(loop)


def versions(body, *arguments, **keywords):
    block, live = separated(body, *arguments, **keywords)
    nests = count_loops(structure(block), block[0].span, live)
    return [gather_conditions(nest) for nest in nests]


def counted(body, *arguments, **keywords):
    (only,) = versions(body, *arguments, **keywords)
    return only


def text(body):
    parts = []
    for node in body.body if isinstance(body, ir.Nest) else body:
        match node:
            case ir.Loop():
                parts.append(
                    f"t{node.counter.loop} < {describe(node.trips)}: {{{text(node.body)}}}"
                )
            case ir.Branch():
                parts.append(
                    f"if {describe(node.test)} {{{text(node.then)}}} {{{text(node.otherwise)}}}"
                )
            case ir.Assign():
                parts.append(f"{describe(node.target)} = {describe(node.value)}")
            case ir.Opaque():
                parts.append(node.code)
    return "; ".join(parts)


def conditions(nest):
    return [describe(condition.test) for condition in nest.conditions]


def assignments(block):
    found = (each.value for each in source.statements(block) if isinstance(each, source.Evaluate))
    return [" = ".join(describe(side) for side in value.args) for value in found]


def test_side_effects_become_assignments():
    block, _ = separated("while (n--) s += *x++;")
    assert assignments(block) == ["old = n", "n = n - 1", "old = x", "x = x + 1", "s = s + *old"]


def test_a_helper_is_inlined_unless_a_local_hides_its_global():
    helper = "double w; static double at(double *p, int i) { return w * p[2 * i]; }"
    loop = "for (int i = 0; i < n; i++) s += at(x, i);"
    assert text(counted(loop, helper)) == "t1 < n: {s = s + w * x[2 * t1]}"
    assert text(counted(f"double w = 1; {loop}", helper)) == "t1 < n: {unknown-call}"


def test_memset_becomes_a_loop_only_for_whole_elements_of_zero():
    def cleared(arguments):
        loop = f"for (int i = 0; i < m; i++) memset(x + i * n, {arguments});"
        return text(counted(loop, "#include <string.h>"))

    assert cleared("0, n * sizeof *x") == "t1 < m: {t2 < n: {x[t1 * n + t2] = 0.0}}"
    assert cleared("1, n * sizeof *x") == cleared("0, n") == "t1 < m: {unknown-call}"


def test_continue_and_switch_become_branches():
    skipping = "for (int i = 0; i < n; i++) { if (x[i] < 0) continue; y[i] = t; }"
    assert text(counted(skipping)) == "t1 < n: {if x[t1] < 0.0 {} {y[t1] = t}}"
    falling = "for (int i = 0; i < n; i++) switch (m) { case 1: x[i] = t; default: y[i] = t; }"
    assert [(conditions(each), text(each)) for each in versions(falling)] == [
        (["m == 1"], "t1 < n: {x[t1] = t; y[t1] = t}"),
        (["m != 1"], "t1 < n: {y[t1] = t}"),
    ]


@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        ("for (int i = 2; i <= n; i++) s += x[i];", "t1 < n - 1: {s = s + x[t1 + 2]}"),
        ("for (int i = n; i--;) s += x[i];", "t1 < n: {s = s + x[n - t1 - 1]}"),
        ("for (int i = 0; i < n; i += 3) s += x[i];", "t1 < (n + 2) / 3: {s = s + x[3 * t1]}"),
        (
            "for (double *p = x; p != x + n; y += m) s += *p++ * *y;",
            "t1 < n: {s = s + x[t1] * y[t1 * m]}",
        ),
        ("for (int i = 1; i < n; i *= 2) s += x[i];", "uncounted-loop"),
        ("for (int i = 0; i != n; i += 2) s += x[i];", "uncounted-loop"),
        ("for (int i = 0; i < n; i++) if (x[i]) break;", "early-exit"),
    ],
)
def test_loops_are_counted(loop, expected):
    assert text(counted(loop)) == expected


@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        ("do s += *x++; while (--n);", ["n > 0"]),
        ("for (int i = 0; i < n; i += m) s += x[i];", ["m > 0"]),
        ("unsigned char c = 0; for (int i = 0; i < n; i++) s += x[c++];", ["c + n <= 256"]),
        ("for (int i = 0; i < n; i++) { assert(i < m); s += x[i]; }", ["m >= n"]),
        ("for (unsigned i = 0; i < 9; i++) s += x[i + 1];", []),
    ],
)
def test_conditions_are_hoisted(loop, expected):
    assert conditions(counted(loop, "#include <assert.h>")) == expected


def test_a_temporary_is_substituted_unless_its_source_changes():
    def substituted(between):
        loop = f"for (int i = 0; i < n; i++) {{ t = x[i]; {between} y[i] = t; }}"
        return text(substitute_temporaries(counted(loop)))

    assert substituted("") == "t1 < n: {y[t1] = x[t1]}"
    assert substituted("x[i] = s;") == "t1 < n: {t = x[t1]; x[t1] = s; y[t1] = t}"


@pytest.mark.parametrize(
    ("term", "store", "expected"),
    [
        ("x[j]", "t * t", "y[t1] = 0.0; t2 < n: {y[t1] = y[t1] + x[t2]}; y[t1] = y[t1] * y[t1]"),
        ("x[j]", "y[i] + 2 * t", "t2 < n: {y[t1] = y[t1] + 2.0 * x[t2]}"),
        ("y[j]", "t", "t = 0.0; t2 < n: {t = t + y[t2]}; y[t1] = t"),
    ],
)
def test_accumulators_move_into_their_destination(term, store, expected):
    loop = f"for (int i = 0; i < m; i++) {{ t = 0; for (int j = 0; j < n; j++) t += {term}; y[i] = {store}; }}"
    assert text(forward_accumulators(counted(loop))) == f"t1 < m: {{{expected}}}"


def test_a_loop_over_a_scratch_array_is_split_if_its_iterations_are_independent():
    def split(second):
        nest = counted(f"double a[9]; for (int i = 0; i < n; i++) y[i] = a[i], {second};")
        arrays = frozenset(v for v in variables(*ir.all_roots(nest.body)) if v.name == "a")
        return len(split_scratch_loops(replace(nest, scratch=arrays)).body)

    assert (split("y[i] *= t"), split("y[i + 1] *= t")) == (2, 1)


def test_a_sum_of_products_is_split():
    def split(sign):
        loop = f"for (int i = 0; i < n; i++) s += x[i] * y[i] {sign} z[i] * z[i];"
        return text(split_terms(counted(loop)))

    assert split("+") == "t1 < n: {s = s + x[t1] * y[t1]; s = s + z[t1] * z[t1]}"
    assert split("-") == "t1 < n: {s = s + (x[t1] * y[t1] - z[t1] * z[t1])}"


@pytest.mark.parametrize(
    ("before", "value", "expected"),
    [
        ("", "m / 4 + (m >> 2)", []),
        ("", "n / m", ["m > 0"]),
        ("#define MEAN (n / m)", "MEAN", ["m > 0"]),
        ("#define AREA (n * m)", "AREA", ["(int)(n * m) == n * m"]),
        ("", "1 << m", None),
        ("", "(int)t", None),
        ("struct { int a, b; } *p;", "p->a", None),
        ("struct { int a, b; } p;", "p.a", []),
    ],
)
def test_what_is_evaluated_only_under_a_test_needs_safeguards(before, value, expected):
    nest = counted(f"for (int i = 0; i < n; i++) if (x[i] > 0) y[i] = {value};", before)
    ((store, _),) = ir.assignments(nest.body)
    found = safeguards([store.value], nest.body)
    assert (found and [describe(each.test) for each in found]) == expected
    assert safeguards([store.value], (store,)) == []


def test_a_guard_loads_nothing_from_a_loop_that_data_may_leave_empty():
    inner = "for (int j = 0; j < length[i]; j++) { assert(*p > 0); s += x[j]; }"
    nest = counted(f"for (int i = 0; i < n; i++) {inner}", "#include <assert.h>\nint *p, *length;")
    assert text(nest).endswith("unbounded-index")


def test_a_store_to_a_chosen_object_does_not_go_to_a_copy():
    loop = "for (int i = 0; i < n; i++) (m ? *x++ : *y++) = t;"
    assert text(counted(loop, "", "input.cpp")) == "t1 < n: {unsupported-construct}"


def test_only_a_skip_of_zero_terms_is_dropped():
    def skipping(statement):
        return drop_zero_skips(counted(f"for (int i = 0; i < n; i++) if (x[i] != 0) {statement};"))

    assert text(skipping("s += x[i] * y[i]")) == "t1 < n: {s = s + x[t1] * y[t1]}"
    assert all("if" in text(skipping(other)) for other in ("s += y[i]", "s += x[i] / y[i]"))
    rounded = "for (int i = 0; i < n; i++) if ((float)x[i] != 0) s += x[i] * y[i];"
    assert "if" in text(drop_zero_skips(counted(rounded)))


def test_a_flattened_loop_is_split():
    flat = counted("for (int i = 0; i < m * n; i++) y[i / n] += x[i % n] * z[i];")
    nest = gather_conditions(unflatten(flat))
    assert text(nest) == "t1 < m: {t2 < n: {y[t1] = y[t1] + x[t2] * z[t1 * n + t2]}}"
    assert conditions(nest) == ["n > 0"]


def test_a_test_that_cuts_a_loop_short_joins_its_bound():
    def clipped(test):
        return text(clip_loops(counted(f"for (int i = 0; i < 8; i++) if ({test}) s += x[i];")))

    assert clipped("i + 2 < 7") == "t1 < 5: {s = s + x[t1]}"
    assert clipped("i > 2") == "t1 < 8: {if t1 > 2 {s = s + x[t1]} {}}"


def test_a_sum_is_staged_only_in_an_element_that_every_path_overwrites():
    def staged(otherwise):
        inner = "t = 0; for (int j = 0; j < n; j++) t += x[j];"
        return text(
            stage_sums(
                counted(
                    f"for (int i = 0; i < m; i++) {{ {inner} if (t > 0) y[i] = t; {otherwise} }}"
                )
            )
        )

    assert "t2 < n: {y[t1] = y[t1] + x[t2]}; t = y[t1]; if t > 0.0" in staged("else y[i] = 0;")
    assert "t2 < n: {t = t + x[t2]}; if t > 0.0" in staged("")


def test_a_first_iteration_is_peeled():
    nest = peel_first_iterations(counted("for (int i = 0; i < n; i++) s = i ? s + x[i] : t;"))
    assert (text(nest), conditions(nest)) == ("s = t; t1 < n - 1: {s = s + x[t1 + 1]}", ["n > 0"])


@pytest.mark.parametrize(
    ("loops", "expected"),
    [
        (
            "for (int i = 0; i < n; i += 8) for (int j = i; j < i + 8 && j < n; j++) s += x[j];",
            "t1 < n: {s = s + x[t1]}",
        ),
        (
            "for (int i = 0; i < n - 1; i += 2) s += x[i + 1], s += x[i];",
            "t1 < 2 * (n / 2): {s = s + x[t1]}",
        ),
        (
            "for (int i = 0; i < m; i++) { y[i] = x[0]; for (int j = 1; j < n; j++) y[i] += x[j]; }",
            "t1 < m: {y[t1] = 0.0; t2 < n: {y[t1] = y[t1] + x[t2]}}",
        ),
    ],
    ids=["tiles", "unrolled", "peeled"],
)
def test_loops_are_folded(loops, expected):
    assert text(fold_loops(counted(loops))) == expected


@pytest.mark.parametrize(
    "loops",
    [
        "for (int i = 0; i < n; i += 8) for (int j = i; j < i + 7 && j < n; j++) s += x[j];",
        "for (int i = 0; i < n; i += 2) x[i + 2] += x[i + 1], x[i + 1] += x[i];",
    ],
    ids=["gaps between tiles", "copies out of order"],
)
def test_near_misses_are_not_folded(loops):
    assert text(fold_loops(counted(loops))) == text(counted(loops))


def test_partial_sums_merge_only_if_nothing_else_reads_them():
    def merged(after):
        loop = "for (int i = 0; i < n; i++) a += x[i], b += y[i];"
        return text(
            counted(f"double a = 0, b = 0; {loop} s = a + b; {after}", first=merge_partial_sums)
        )

    assert merged("") == "t1 < n: {a = a + x[t1]; a = a + y[t1]}"
    assert merged("s *= b;") == "t1 < n: {a = a + x[t1]; b = b + y[t1]}"


def test_an_array_with_literal_subscripts_becomes_scalars():
    def names(use):
        function = program(f"double a[2]; while (n--) a[0] = a[1]; s = a[{use}];").functions[0]
        return sorted(
            variable.name for variable in source.declared(split_small_arrays(function).body)
        )

    assert (names(0), names("m")) == (["a[0]", "a[1]"], ["a"])


def test_ragged_rows_take_the_first_rows_length():
    loops = "for (int i = 0; i < m; i++) for (long j = 0; j < (long)a[i].size(); j++) s += x[j];"
    before = "#include <vector>\nstd::vector<std::vector<double>> a;"
    nest = even_out_rows(counted(loops, before, "input.cpp"))
    assert text(nest) == "t1 < m: {t2 < a[0].size(): {s = s + x[t2]}}"
    assert "a[recognize_row].size() == a[0].size()" in conditions(nest)[-1]


def test_a_sum_does_not_merge_into_a_narrower_total():
    body = "float a = 0; double b = 0; for (int i = 0; i < n; i++) b += x[i]; a += b; s = a;"
    assert text(counted(body, first=merge_partial_sums)) == "t1 < n: {b = b + x[t1]}"


def test_a_last_break_does_not_join_a_test_that_has_effects():
    assert text(counted("while (m++, 1) { s += x[m]; if (m >= n) break; }")) == "early-exit"


def test_a_helper_is_not_inlined_where_its_sizeof_would_measure_a_local():
    helper = "double w[9]; static int length(void) { return sizeof w / sizeof *w; }"
    loop = "for (int i = 0; i < length(); i++) s += x[i];"
    assert text(counted(loop, helper)).startswith("t1 < ")
    assert text(counted(f"double w[2]; {loop}", helper)) == "unknown-call"


def test_calls_stay_in_arguments_whose_order_matters():
    helpers = """int k; static int take(void) { return k++; } static int peek(void) { return k; }
                 static int less(int a, int b) { return a - b; }"""
    loop = "for (int i = 0; i < n; i++) s += x[less(%s(), peek())];"
    assert text(counted(loop % "peek", helpers)) == "t1 < n: {s = s + x[0]}"
    assert text(counted(loop % "take", helpers)) == "t1 < n: {unknown-call}"


@pytest.mark.parametrize(
    ("before", "statement", "expected"),
    [
        ("", "do y[i] = t; while (0);", "y[t1] = t"),
        (
            "#include <algorithm>",
            "y[i] = std::max(x[k++], t) + x[k];",
            "y[t1] = (x[t1] < t ? t : x[t1]) + x[t1 + 1]",
        ),
        (
            "struct C { double v; } *c; static double get(C cell, int &k) { k++; return cell.v; }",
            "y[i] = get(c[k], k);",
            "cell_v = c[t1].v; result = cell_v; y[t1] = result",
        ),
        (
            '# 1 "net.h" 3\ninline double forward(double v) { return v * v; }\n# 1 "input.cpp"',
            "y[i] = forward(x[i]);",
            "unknown-call",
        ),
    ],
    ids=["braces", "max of an effect", "struct by value", "another library's name"],
)
def test_statements_keep_their_meaning_in_cxx(before, statement, expected):
    loop = f"for (int i = 0; i < n; i++) {{ int k = i; {statement} }}"
    assert text(counted(loop, before, "input.cpp")) == f"t1 < n: {{{expected}}}"


def test_an_error_in_the_flags_is_blamed_on_no_line():
    with pytest.raises(RecognizeError, match=r"^a\.c: in the compiler flags, 'gone\.h' file not"):
        frontend.load("a.c", b"int x;", ["-include", "gone.h"])
