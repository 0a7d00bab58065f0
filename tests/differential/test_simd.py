"""Loops in vector lanes keep their results. RECOGNIZE_EXAMPLES=N makes it long."""

import os

import pytest

from tests.differential.batches import Setting
from tests.differential.checking import Checker
from tests.differential.shrinking import describe
from tests.differential.simd import SimdBatch
from tests.differential.test_generated import RECOGNIZE

COUNT = int(os.environ.get("RECOGNIZE_EXAMPLES", "10"))
SETTINGS = {
    "clang": Setting("openmp", "cpp", "clang", "-O2"),
    "gcc": Setting("openmp", "c", "gcc", "-O2", build_flags=("-DSINGLE", "-DREAL=float")),
}


@pytest.mark.parametrize("name", [*SETTINGS][: 2 if COUNT > 10 else 1])
def test_results_are_kept(name, tmp_path, libraries):
    batch = SimdBatch(SETTINGS[name], name, COUNT)
    checker = Checker(tmp_path, RECOGNIZE, libraries).prepared()
    outcomes = checker.check(batch.functions(), batch.setting)
    for outcome in (each for each in outcomes if each.failure):
        pytest.fail(describe(batch.setting, outcome), pytrace=False)
    assert sum(outcome.reached for outcome in outcomes) >= batch.count / 3
