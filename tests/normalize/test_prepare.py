"""The passes on statements: inlining, side effects, jumps and small arrays."""

from types import SimpleNamespace

import pytest

from recognizer.ir import statements as source
from recognizer.ir.printing import describe
from recognizer.normalize.prepare.equal_arms import merge_equal_arms
from recognizer.normalize.prepare.small_arrays import split_small_arrays
from tests.normalize.nests import (
    conditions,
    counted,
    program,
    separated,
    text,
    versions,
)


def assignments(block):
    found = (each.value for each in source.statements(block) if isinstance(each, source.Evaluate))
    return [" = ".join(describe(side) for side in value.args) for value in found]


def test_separate_effects_leaves_plain_assignments():
    block, _ = separated("while (n--) s += *x++;")
    assert assignments(block) == ["old = n", "n = n - 1", "old = x", "x = x + 1", "s = s + *old"]


def test_a_helper_is_inlined_unless_a_local_hides_its_global():
    helper = "double w; static double at(double *p, int i) { return w * p[2 * i]; }"
    loop = "for (int i = 0; i < n; i++) s += at(x, i);"
    assert text(counted(loop, helper)) == "t1 < n: {s = s + w * x[2 * t1]}"
    assert text(counted(f"double w = 1; {loop}", helper)) == "t1 < n: {unknown-call}"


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


def test_memset_becomes_a_loop_only_for_whole_elements_of_zero():
    def cleared(arguments):
        loop = f"for (int i = 0; i < m; i++) memset(x + i * n, {arguments});"
        return text(counted(loop, "#include <string.h>"))

    assert cleared("0, n * sizeof *x") == "t1 < m: {t2 < n: {x[t1 * n + t2] = 0.0}}"
    assert cleared("1, n * sizeof *x") == cleared("0, n") == "t1 < m: {unknown-call}"


def test_a_store_to_a_chosen_object_does_not_go_to_a_copy():
    loop = "for (int i = 0; i < n; i++) (m ? *x++ : *y++) = t;"
    assert text(counted(loop, "", "input.cpp")) == "t1 < n: {unsupported-construct}"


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
            "cell_v = c[t1].v; y[t1] = cell_v",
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


def test_remove_jumps_turns_continue_and_switch_into_branches():
    skipping = "for (int i = 0; i < n; i++) { if (x[i] < 0) continue; y[i] = t; }"
    assert text(counted(skipping)) == "t1 < n: {if x[t1] < 0.0 {} {y[t1] = t}}"
    falling = "for (int i = 0; i < n; i++) switch (m) { case 1: x[i] = t; default: y[i] = t; }"
    assert [(conditions(each), text(each)) for each in versions(falling)] == [
        (["m == 1"], "t1 < n: {x[t1] = t; y[t1] = t}"),
        (["m != 1"], "t1 < n: {y[t1] = t}"),
    ]


def test_a_last_break_does_not_join_a_test_that_has_effects():
    assert text(counted("while (m++, 1) { s += x[m]; if (m >= n) break; }")) == "early-exit"


def test_split_small_arrays_needs_literal_subscripts():
    def names(use):
        function = program(f"double a[2]; while (n--) a[0] = a[1]; s = a[{use}];").functions[0]
        return sorted(
            variable.name for variable in source.declared(split_small_arrays(function).body)
        )

    assert (names(0), names("m")) == (["a[0]", "a[1]"], ["a"])


def test_merge_equal_arms_needs_the_same_statements():
    def branches(other):
        helpers = f"""
        static double one(double *v, int n) {{ double a = 0; while (n--) a += v[n]; return a; }}
        static double other(double *v, int n) {{ double b = 0; while (n--) b {other} v[n]; return b; }}
        static double pick(double *v, int n) {{ if ((long)v % 16) return one(v, n); return other(v, n); }}"""
        block, live = separated("for (int i = 0; i < m; i++) y[i] = pick(x + i, n);", helpers)
        merged = merge_equal_arms(block, None, None, live, SimpleNamespace(has_inlined_a_loop=True))
        return sum(isinstance(each, source.If) for each in source.statements(merged))

    assert (branches("+="), branches("-=")) == (0, 1)
