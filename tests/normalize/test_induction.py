"""Counting loops, and hoisting the conditions that this needs."""

import pytest

from recognizer.analysis.traps import safeguards
from recognizer.ir import nest as ir
from recognizer.ir.printing import describe
from recognizer.normalize.induction.conditions import hoist_conditions, order_conditions
from recognizer.normalize.induction.counted import count_as_written
from recognizer.normalize.induction.loaded_bounds import check_loaded_bounds
from recognizer.normalize.prepare.jumps import remove_jumps
from tests.normalize.nests import (
    conditions,
    counted,
    separated,
    text,
    unhoisted,
)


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
def test_count_loops_finds_trips_and_closed_forms(loop, expected):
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
def test_hoist_conditions_takes_the_worst_iteration(loop, expected):
    assert conditions(counted(loop, "#include <assert.h>")) == expected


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


def test_count_as_written_keeps_exits_and_arithmetic_on_data():
    block, live = separated(
        "int k = 0; for (int i = 0; i < n; i++) { k += 2; if (x[i]) break; y[i] = k; }"
    )
    (nest,) = count_as_written(remove_jumps(block), block[0].span, live)
    assert text(nest) == "t1 < n: {if 1 {k = k + 2; if x[t1] {break} {}; y[t1] = (double)k} {}}"


def test_check_loaded_bounds_tests_neighbouring_bounds_at_once():
    def hoisted(row, change):
        loops = f"for (int i = 0; i < m; i++) for (unsigned long p = at[{row}]; p < at[{row} + 1]; p++) y[i] += x[p];"
        (nest,) = unhoisted(loops, "unsigned long *at;")
        return hoist_conditions(change(nest))

    assert conditions(hoisted("i", check_loaded_bounds)) == ["m > 0", "recognize_sizes_fit(at, m)"]
    assert not ir.has_opaque(hoisted("i", check_loaded_bounds).body)
    assert text(hoisted("i", lambda nest: nest)).endswith("unbounded-index")
    assert text(hoisted("2 * i", check_loaded_bounds)).endswith("unbounded-index")


def test_order_conditions_loads_a_bound_only_once_the_loops_around_it_run():
    nest = counted("for (int i = 0; i < m; i++) for (int j = 0; j < *p; j++) s += x[j];", "int *p;")
    nest = nest.revised(nest.body, ir.nonempty(nest.body[0].body))
    assert conditions(order_conditions(nest, 0)) == ["m > 0", "p[0] > 0"]
    assert conditions(order_conditions(nest, 1)) == ["p[0] > 0"]
