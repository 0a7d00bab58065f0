"""Products spelled at random, and near misses of them, keep their results when rewritten.

Those that claims.py does not exempt must also be rewritten, and reach the library.

    RECOGNIZE_EXAMPLES=2000 RECOGNIZE_SEED=7 pytest tests/property

tries more functions, and other ones. Every batch is checked, whatever fails before it.
"""

import os

import pytest

from recognizer.authoring.programs import compile_object
from tests.property.checking import HERE, Checker
from tests.property.source import program
from tests.property.strategies import sample, spellings

EXAMPLES = int(os.environ.get("RECOGNIZE_EXAMPLES", "64"))
SEED = int(os.environ.get("RECOGNIZE_SEED", "0"))
BATCH = 16
SHARES = {("c", False): 1 / 2, ("c", True): 1 / 4, ("cpp", False): 3 / 16, ("cpp", True): 1 / 16}


def batches():
    drawn = {"c": [], "cpp": []}
    for number, ((language, mutated), share) in enumerate(SHARES.items(), SEED * len(SHARES)):
        count = max(1, round(EXAMPLES * share))
        drawn[language] += sample(spellings(language, mutated), count, number)
    for language, each in drawn.items():
        for start in range(0, len(each), BATCH):
            yield pytest.param(each[start : start + BATCH], id=f"{language}-{start}")


@pytest.fixture(scope="session")
def trials(tmp_path_factory):
    return compile_object(HERE / "trials.c", tmp_path_factory.mktemp("trials") / "trials.o")


@pytest.mark.parametrize("batch", list(batches()))
def test_results_are_kept_and_products_rewritten(batch, tmp_path, support, trials, libraries):
    checker = Checker(tmp_path, [support, trials], libraries["cblas"])
    if failed := [outcome for outcome in checker.check(batch) if outcome.failure]:
        listing = "\n".join(f"{each.failure}: {each.spelling}" for each in failed)
        least = checker.shrink(failed[0])
        report = f"{listing}\n\nThe first, shrunk: {least.detail}\n\n{program([least.spelling])}"
        pytest.fail(report, pytrace=False)
