"""`python -m bench [PART...] [KERNEL...]` prints Markdown tables. See docs/benchmarks.md."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import machine
from bench.applications import print_applications
from bench.builds import Built, build_driver, build_kernel
from bench.catalog import HERE, Kernel, kernels
from bench.commands import print_commands
from bench.generated import comparable, print_loops
from bench.page import print_page
from bench.profiling import print_profiling
from bench.programs import BenchError
from bench.scaling import print_scaling
from bench.sweep import print_worst, sweep, write_csv
from bench.table import print_table

_FOLDER = HERE.parent / "build" / "bench"
_PARTS = ("apps", "table", "sweep", "loops", "commands", "page", "profile", "scaling")


def _build(chosen: Sequence[Kernel], *, peers: bool) -> tuple[list[Built], list[str]]:
    """Build everything before anything is timed. Also returns what fell short."""
    builds, shortfalls = [], []
    with ThreadPoolExecutor(machine.cores()) as pool:
        jobs = {k.name: pool.submit(build_kernel, k, _FOLDER / k.name, peers=peers) for k in chosen}
    for name, job in jobs.items():
        try:
            builds.append(built := job.result())
        except BenchError as error:
            shortfalls.append(f"{name}: {error}")
            continue
        if not built.rewriting.changed and not built.excuse:
            shortfalls.append(f"{name}: not rewritten: {built.rewriting.report.strip()}")
    return builds, shortfalls


def _sweep(driver: Path, builds: Sequence[Built]) -> list[str]:
    # Imported late: the peak memory that a command reports is at least that of this process.
    from bench.plot import write_svg

    sweeps, shortfalls = {}, []
    for built in builds:
        try:
            sweeps[built.kernel.name] = sweep(driver, built)
        except BenchError as error:
            shortfalls.append(f"{built.kernel.name}: {error}")
    if sweeps:
        shortfalls += print_worst(sweeps)
        write_csv(sweeps, _FOLDER / "sweep.csv")
        write_svg(sweeps, _FOLDER / "sweep.svg")
        print(f"\nThe plot is {_FOLDER / 'sweep.svg'}, and its points are in sweep.csv beside it.")
    return shortfalls


def main(names: list[str]) -> int:
    known = [*_PARTS, *(k.name for k in kernels()), *(k.name for k in comparable())]
    if unknown := [name for name in names if name not in known]:
        print(f"unknown name '{unknown[0]}'; choose from {', '.join(known)}", file=sys.stderr)
        return 2
    chosen = [kernel for kernel in kernels() if kernel.name in names]
    parts = {*names} & {*_PARTS} if names else {*_PARTS}
    if chosen and not parts & {"table", "sweep"}:
        parts |= {"table", "sweep"}
    if chosen_loops := [each for each in comparable() if each.name in names]:
        parts.add("loops")
    _FOLDER.mkdir(parents=True, exist_ok=True)
    print(*machine.describe(_FOLDER), sep="\n", flush=True)
    shortfalls = print_commands() if "commands" in parts else []
    shortfalls += print_applications(_FOLDER) if "apps" in parts else []
    shortfalls += print_scaling() if "scaling" in parts else []
    shortfalls += print_page() if "page" in parts else []
    if parts & {"table", "sweep"}:
        driver = build_driver(_FOLDER)
        builds, failures = _build(chosen or kernels(), peers="table" in parts)
        shortfalls += failures
        if "table" in parts:
            shortfalls += print_table(driver, builds)
        if "sweep" in parts:
            shortfalls += _sweep(driver, builds)
    if "loops" in parts:
        shortfalls += print_loops(build_driver(_FOLDER), chosen_loops or comparable(), _FOLDER)
    if "profile" in parts:
        shortfalls += print_profiling(_FOLDER)
    print("", *shortfalls or ["Every goal is met."], sep="\n")
    return 1 if shortfalls else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except BenchError as failure:
        sys.exit(str(failure))
