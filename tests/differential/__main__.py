"""Generates loop programs, rewrites them, and reports each one whose result changes."""

import os
import shlex
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click

from tests import standin
from tests.differential.batches import SHARES, batches
from tests.differential.checking import Checker
from tests.differential.families import FAMILIES
from tests.differential.shrinking import save, shrink
from tests.libraries import libraries_with

_COLUMNS = ("functions", "rewritten", "discarded", "reached", "trials", "compared", "failures")


def _try_batch(shrinking, findings, job):
    row, checker, batch = job
    tally, lines = Counter(), []
    for number, outcome in enumerate(checker.check(batch.functions(), batch.setting)):
        discarded = outcome.rewritten and not outcome.defined
        counts = (1, outcome.rewritten, discarded, outcome.reached, outcome.defined)
        counts += (outcome.compared, bool(outcome.failure))
        tally.update(dict(zip(_COLUMNS, map(int, counts), strict=True)))
        if outcome.failure:
            outcome = shrink(checker, batch.setting, outcome) if shrinking else outcome
            path = save(findings, f"{batch.name}-{number}", batch.setting, outcome)
            lines.append(f"{path}: {outcome.failure} [{', '.join(outcome.function.features)}]")
    return row, tally, lines


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--count", default=1000, help="How many functions.")
@click.option("--seed", default=0)
@click.option("--target", "targets", multiple=True, type=click.Choice([*SHARES]), default=[*SHARES])
@click.option("--family", "families", multiple=True, type=click.Choice([*FAMILIES, "all"]))
@click.option("--workers", default=os.cpu_count(), help="Files at once.")
@click.option("--shrink/--no-shrink", "shrinking", default=True)
@click.option("--recognize", default="recognize", help="The command to try.")
@click.option("--findings", default="build/differential", type=Path, help="Where failures go.")
def main(count, seed, targets, families, workers, shrinking, recognize, findings):
    tallies = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(workers) as pool:
        libraries = libraries_with(standin.build(folder))
        place = Path(folder), tuple(shlex.split(recognize)), libraries
        jobs, checker = [], Checker(*place).prepared()
        for name in FAMILIES if "all" in families else families:
            own = FAMILIES[name].checker_in(*place)
            jobs += [(name, own, each) for each in FAMILIES[name].batches(name, count, seed)]
        jobs = jobs or [(b.setting.target, checker, b) for b in batches(count, seed, targets)]
        for row, tally, lines in pool.map(partial(_try_batch, shrinking, findings), jobs):
            tallies[row].update(tally)
            for line in lines:
                print(line, flush=True)
    tallies["all"] = sum(tallies.values(), Counter())
    print(" " * 12 + "".join(f"{column:>11}" for column in _COLUMNS))
    for row, tally in tallies.items():
        print(f"{row:12}" + "".join(f"{tally[column]:11}" for column in _COLUMNS))
    print(f"{sum(os.times()[:4]):.0f} CPU-seconds")
    sys.exit(1 if tallies["all"]["failures"] else 0)


if __name__ == "__main__":
    main()
