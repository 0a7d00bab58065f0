"""The model of a factorization's tests and exchanges."""

import pytest

from recognizer.ir import nest as ir
from recognizer.normalize.induction.counted import count_loops
from recognizer.normalize.loops.picked_rows import range_over_picked_rows
from recognizer.normalize.prepare.jumps import remove_jumps
from recognizer.normalize.prepare.pivots import expect_sound_pivots, model_row_exchanges
from tests.normalize.nests import separated, text

SEARCH = "int p = k; for (int i = k + 1; i < n; i++) if (a[i][k] > a[p][k]) p = i;"
SWAP = "double *row = a[k]; a[k] = a[p]; a[p] = row;"
UPDATE = "for (int i = k + 1; i < n; i++) for (int j = k; j < m; j++) a[i][j] -= s / a[k][k];"


def modelled(body):
    block, live = separated(f"for (int k = 0; k < n; k++) {{ {body} }}", "double **a;")
    block = model_row_exchanges(expect_sound_pivots(remove_jumps(block)))
    return count_loops(block, block[0].span, live)[0]


def expectations(nest):
    return [node.test.op for node, _ in ir.nodes(nest.body) if ir.is_expectation(node)]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        (f"if (a[k][k] == 0) return 1; {UPDATE}", 1),
        (f"if (a[k][k] != 0) {UPDATE}", 1),
        (f"if (x[k] == 0) return 1; {UPDATE}", 0),
        ("if (a[k][k] == 0) return 1; " + UPDATE.replace("k + 1", "0").replace("= k", "= 0"), 0),
    ],
)
def test_expect_sound_pivots_takes_only_a_factorizations_own_tests(body, count):
    nest = modelled(body)
    assert len(expectations(nest)) == count
    assert ir.has_opaque(nest.body) == (not count)


def test_a_branch_that_only_takes_notes_stays():
    assert not expectations(modelled(f"if (a[k][k] < 0) t = -t; {UPDATE}"))


def test_model_row_exchanges_swaps_elements_unless_the_temporary_is_used():
    assert "a[k][column] = a[p][column]" in text(modelled(SEARCH + SWAP + UPDATE)).replace(
        "t1", "k"
    )
    assert not expectations(modelled(f"{SEARCH} {SWAP} s = row[0]; {UPDATE}"))


def test_range_over_picked_rows_covers_every_row_and_column():
    nest = range_over_picked_rows(modelled(SEARCH + SWAP + UPDATE))
    assert expectations(nest) == ["picks", "picks"]
    assert "t6 < n: {t7 < m: {held = a[t1][t7]; a[t1][t7] = a[t6][t7];" in text(nest)
