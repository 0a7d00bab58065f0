"""Times the builds of one kernel against each other, and judges them by the kernel's goals."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bench.catalog import Kernel
from bench.programs import BenchError, run

ROUNDS = 61
TOLERANCE = 1e-10


class Times(NamedTuple):
    """Median nanoseconds a call. Polly has none if its result was wrong."""

    original: float
    polly: float | None
    direct: float
    rewritten: float

    @property
    def share(self) -> float:
        """The rewritten kernel's speed, as a share of direct CBLAS's."""
        return self.direct / self.rewritten


def measure(kernel: Kernel, driver: Path, libraries: Mapping[str, Path], threads: int) -> Times:
    names = ["original", "polly" if threads == 1 else "polly-parallel", "direct", "rewritten"]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("RECOGNIZE_")}
    environment |= {"OPENBLAS_NUM_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    # Otherwise Polly's idle threads spin, on cores that the next build needs.
    environment["OMP_WAIT_POLICY"] = "passive"
    paths = [libraries[name] for name in names]
    lines = run(driver, str(kernel.size), str(ROUNDS), *paths, environment=environment).stdout
    original, polly, direct, rewritten = (
        float(time) if float(error) <= TOLERANCE else None
        for time, error in map(str.split, lines.splitlines())
    )
    if original is None or direct is None or rewritten is None:
        raise BenchError(f"wrong result; the times and errors of {', '.join(names)}:\n{lines}")
    return Times(original, polly, direct, rewritten)


def missed_goals(kernel: Kernel, times: Times) -> list[str]:
    missed = []
    for kind, limit in kernel.goals:
        match kind:
            case "share":
                met = times.share >= limit
            case "ahead-of-polly":
                met = times.polly is None or times.polly > limit * times.rewritten
            case "extra-ns":
                met = times.rewritten - times.original <= limit
            case _:
                raise BenchError(f"unknown goal '{kind}'")
        if not met:
            missed.append(f"{kind} {limit:g}")
    return missed
