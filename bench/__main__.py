"""`python -m bench [KERNEL...]` prints the benchmark as Markdown. See docs/benchmarks.md."""

import sys
from pathlib import Path

from bench import machine
from bench.builds import build_driver, build_kernel
from bench.catalog import HERE, Kernel, kernels
from bench.commands import command_costs
from bench.programs import BenchError
from bench.timing import measure, missed_goals

_FOLDER = HERE.parent / "build" / "bench"
_COMMANDS = "commands"


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _heading(*cells: str) -> None:
    print()
    _row(*cells)
    _row(*["---"] * len(cells))


def _duration(nanoseconds: float | None) -> str:
    if nanoseconds is None:
        return "wrong result"
    if nanoseconds < 1e3:
        return f"{nanoseconds:.1f} ns"
    return f"{nanoseconds / 1e3:.0f} µs" if nanoseconds < 1e6 else f"{nanoseconds / 1e6:,.1f} ms"


def _time_kernel(kernel: Kernel, driver: Path) -> list[str]:
    """Print a kernel's rows, and return what fell short."""
    shortfalls = []
    try:
        libraries = build_kernel(kernel, _FOLDER / kernel.name)
        for threads in sorted({1, machine.cores()}):
            times = measure(kernel, driver, libraries, threads)
            _row(kernel.name, kernel.size, threads, *map(_duration, times), f"{times.share:.2f}")
            missed = missed_goals(kernel, times)
            shortfalls += [f"{kernel.name}, threads {threads}: missed {goal}" for goal in missed]
    except BenchError as error:
        shortfalls.append(f"{kernel.name}: {error}")
    return shortfalls


def _time_commands() -> list[str]:
    _heading("command", "wall time", "peak memory")
    costs = command_costs()
    for name, cost in costs.items():
        _row(f"`{name}`", f"{cost.seconds:.2f} s", f"{cost.megabytes:.0f} MB")
    return [f"{name}: over 1 s or 200 MB" for name, cost in costs.items() if not cost.acceptable]


def main(names: list[str]) -> int:
    known = [*(kernel.name for kernel in kernels()), _COMMANDS]
    if unknown := [name for name in names if name not in known]:
        print(f"unknown kernel '{unknown[0]}'; choose from {', '.join(known)}", file=sys.stderr)
        return 2
    _FOLDER.mkdir(parents=True, exist_ok=True)
    print(*machine.describe(_FOLDER), sep="\n")
    shortfalls = []
    if chosen := [kernel for kernel in kernels() if kernel.name in (names or known)]:
        driver = build_driver(_FOLDER)
        _heading("kernel", "n", "threads", "gcc", "Polly", "direct CBLAS", "rewritten", "share")
        for kernel in chosen:
            shortfalls += _time_kernel(kernel, driver)
    if _COMMANDS in (names or known):
        shortfalls += _time_commands()
    print("", *shortfalls or ["Every goal is met."], sep="\n")
    return 1 if shortfalls else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except BenchError as failure:
        sys.exit(str(failure))
