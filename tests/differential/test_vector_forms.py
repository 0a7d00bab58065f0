"""Generated products with vectors keep their results. RECOGNIZE_EXAMPLES=N makes it long."""

import os

import pytest

from tests.differential.batches import Setting
from tests.differential.checking import Checker
from tests.differential.shrinking import describe
from tests.differential.test_generated import RECOGNIZE
from tests.differential.vector_forms import VectorFormsBatch

COUNT = int(os.environ.get("RECOGNIZE_EXAMPLES", "8"))
SETTINGS = {
    "cblas": Setting("cblas", "c", "clang"),
    "cublas": Setting("cublas", "cpp", "clang", build_flags=("-DSINGLE",)),
}


@pytest.mark.parametrize("name", [*SETTINGS][: 2 if COUNT > 8 else 1])
def test_results_are_kept(name, tmp_path, libraries):
    batch = VectorFormsBatch(SETTINGS[name], name, COUNT)
    checker = Checker(tmp_path, RECOGNIZE, libraries).prepared()
    outcomes = checker.check(batch.functions(), batch.setting)
    if failed := [describe(batch.setting, each) for each in outcomes if each.failure]:
        pytest.fail("\n".join(failed), pytrace=False)
    assert sum(outcome.reached for outcome in outcomes) >= batch.count / 4
