"""Generated loops that call helpers keep their results. RECOGNIZE_EXAMPLES=N makes it long."""

import os

import pytest

from tests.differential.batches import Setting
from tests.differential.calls import CallsBatch, ProjectChecker
from tests.differential.shrinking import describe
from tests.differential.test_generated import RECOGNIZE

COUNT = int(os.environ.get("RECOGNIZE_EXAMPLES", "10"))
SETTINGS = {
    "cblas": Setting("cblas", "cpp", "clang"),
    "openmp": Setting("openmp", "c", "clang", build_flags=("-DSINGLE",)),
    "cuda": Setting("cuda", "cpp"),
}


@pytest.mark.parametrize("name", [*SETTINGS][: 3 if COUNT > 10 else 2])
def test_results_are_kept(name, tmp_path, libraries):
    batch = CallsBatch(SETTINGS[name], name, COUNT)
    checker = ProjectChecker(tmp_path, RECOGNIZE, libraries).prepared()
    outcomes = checker.check(batch.functions(), batch.setting)
    for outcome in (each for each in outcomes if each.failure):
        pytest.fail(describe(batch.setting, outcome), pytrace=False)
    assert sum(outcome.reached for outcome in outcomes) >= batch.count / 4
