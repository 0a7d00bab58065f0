"""Generated time loops keep their results when their data stays on the device."""

import os
from random import Random

import pytest

from tests.differential import regions
from tests.differential.batches import Setting
from tests.differential.checking import Checker
from tests.differential.shrinking import describe
from tests.differential.test_generated import RECOGNIZE

COUNT = int(os.environ.get("RECOGNIZE_EXAMPLES", "4"))


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_results_are_kept(language, tmp_path, libraries):
    setting = Setting("cublas,cuda", language, "clang")
    functions = [regions.generate(Random(f"{language} {n}"), setting) for n in range(COUNT)]
    link = {setting.target: libraries["cublas"] + libraries["cuda"]}
    outcomes = Checker(tmp_path, RECOGNIZE, link).prepared().check(functions, setting)
    failed = [describe(setting, outcome) for outcome in outcomes if outcome.failure]
    assert not failed, failed[0]
    assert all(outcome.reached for outcome in outcomes)
