"""Generated loops over structs and appended rows keep their results. See docs/testing.md."""

import os
from random import Random

import pytest

from tests.differential.batches import Setting
from tests.differential.checking import Checker
from tests.differential.shrinking import describe
from tests.differential.test_generated import RECOGNIZE
from tests.differential.values import generate

COUNT = int(os.environ.get("RECOGNIZE_EXAMPLES", 6))
SETTINGS = {
    "cuda": Setting("cuda", "cpp"),
    "openmp": pytest.param(Setting("openmp", "c", "clang"), marks=pytest.mark.thorough),
    "cblas": pytest.param(Setting("cblas", "cpp", "clang"), marks=pytest.mark.thorough),
}


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
def test_results_are_kept(setting, tmp_path, libraries):
    seed = os.environ.get("RECOGNIZE_SEED", "")
    functions = [generate(Random(f"{setting.target} {seed} {n}"), setting) for n in range(COUNT)]
    outcomes = Checker(tmp_path, RECOGNIZE, libraries).prepared().check(functions, setting)
    if failed := [describe(setting, outcome) for outcome in outcomes if outcome.failure]:
        pytest.fail(f"{len(failed)} functions fail. The first:\n\n{failed[0]}", pytrace=False)
    assert sum(outcome.reached for outcome in outcomes) >= COUNT / 4
