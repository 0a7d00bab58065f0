"""The generated products of lanes.py keep their results. RECOGNIZE_EXAMPLES=N makes it long."""

import os
from random import Random

import pytest

from tests.differential.batches import Setting
from tests.differential.checking import Checker
from tests.differential.lanes import FLAGS, generate
from tests.differential.shrinking import describe
from tests.differential.test_generated import RECOGNIZE

COUNT = int(os.environ.get("RECOGNIZE_EXAMPLES", "10"))
SETTINGS = {
    "cblas": Setting("cblas", "c", "clang", flags=FLAGS),
    "openmp": Setting("openmp", "c", "clang"),
    "cublas": Setting("cublas", "cpp", flags=FLAGS, build_flags=("-DSINGLE",)),
    "cuda": Setting("cuda", "cpp", build_flags=("-DLARGE",)),
}


@pytest.mark.parametrize("name", [*SETTINGS][: 4 if COUNT > 10 else 1])
def test_results_are_kept(name, tmp_path, libraries):
    setting = SETTINGS[name]
    functions = [generate(Random(f"{name} {number}"), setting) for number in range(COUNT)]
    outcomes = Checker(tmp_path, RECOGNIZE, libraries).prepared().check(functions, setting)
    for outcome in (each for each in outcomes if each.failure):
        pytest.fail(describe(setting, outcome), pytrace=False)
    assert sum(outcome.reached for outcome in outcomes) >= COUNT / 4
