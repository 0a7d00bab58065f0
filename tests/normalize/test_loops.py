"""The passes that merge, split, peel and clip loops."""

from dataclasses import replace

import pytest

from recognizer.ir import nest as ir
from recognizer.ir.traversal import variables
from recognizer.normalize.induction.conditions import hoist_conditions
from recognizer.normalize.loops.clipping import clip_loops
from recognizer.normalize.loops.diagonals import split_at_diagonals
from recognizer.normalize.loops.first_iteration import peel_first_iterations
from recognizer.normalize.loops.fission import split_scratch_loops
from recognizer.normalize.loops.flattening import unflatten
from recognizer.normalize.loops.folding import fold_loops
from tests.normalize.nests import (
    conditions,
    counted,
    text,
)


def test_unflatten_splits_a_loop_at_its_divisor():
    flat = counted("for (int i = 0; i < m * n; i++) y[i / n] += x[i % n] * z[i];")
    nest = hoist_conditions(unflatten(flat))
    assert text(nest) == "t1 < m: {t2 < n: {y[t1] = y[t1] + x[t2] * z[t1 * n + t2]}}"
    assert conditions(nest) == ["n > 0"]


def test_unflatten_splits_a_fill_into_the_rows_that_the_nest_uses():
    rows = "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) y[i * n + j] += x[j];"
    fill = "for (int i = 0; i < m * n; i++) y[i] = 0;"
    nest = hoist_conditions(unflatten(counted(f"for (int k = 0; k < 2; k++) {{ {fill} {rows} }}")))
    assert text(nest).startswith("t1 < 2: {t2 < m: {t5 < n: {y[t2 * n + t5] = 0.0}}; ")


def test_clip_loops_takes_only_an_upper_limit_into_the_bound():
    def clipped(test):
        return text(clip_loops(counted(f"for (int i = 0; i < 8; i++) if ({test}) s += x[i];")))

    assert clipped("i + 2 < 7") == "t1 < 5: {s = s + x[t1]}"
    assert clipped("i > 2") == "t1 < 8: {if t1 > 2 {s = s + x[t1]} {}}"


def test_peel_first_iterations_takes_out_the_start_of_a_sum():
    nest = peel_first_iterations(counted("for (int i = 0; i < n; i++) s = i ? s + x[i] : t;"))
    assert (text(nest), conditions(nest)) == ("s = t; t1 < n - 1: {s = s + x[t1 + 1]}", ["n > 0"])


def test_split_scratch_loops_needs_independent_iterations():
    def split(second):
        nest = counted(f"double a[9]; for (int i = 0; i < n; i++) y[i] = a[i], {second};")
        arrays = frozenset(v for v in variables(*ir.all_roots(nest.body)) if v.name == "a")
        return len(split_scratch_loops(replace(nest, scratch=arrays)).body)

    assert (split("y[i] *= t"), split("y[i + 1] *= t")) == (2, 1)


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
def test_fold_loops_undoes_tiling_unrolling_and_peeling(loops, expected):
    assert text(fold_loops(counted(loops))) == expected


@pytest.mark.parametrize(
    "loops",
    [
        "for (int i = 0; i < n; i += 8) for (int j = i; j < i + 7 && j < n; j++) s += x[j];",
        "for (int i = 0; i < n; i += 2) x[i + 2] += x[i + 1], x[i + 1] += x[i];",
    ],
    ids=["gaps between tiles", "copies out of order"],
)
def test_fold_loops_leaves_near_misses(loops):
    assert text(fold_loops(counted(loops))) == text(counted(loops))


def test_split_at_diagonals_needs_the_diagonal_within_the_loop():
    def triangle(bound):
        return counted(
            f"for (int i = 0; i < n; i++) for (int j = 0; {bound}; j++) if (j == i) y[j] = t; else y[j] = s;"
        )

    assert (
        text(split_at_diagonals(triangle("j <= i"))) == "t1 < n: {t2 < t1: {y[t2] = s}; y[t1] = t}"
    )
    assert text(split_at_diagonals(triangle("j < m"))) == text(triangle("j < m"))
