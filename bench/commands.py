"""The wall time and peak memory of `recognize` itself, on a small C file."""

import os
import time
from statistics import median
from typing import NamedTuple

from bench.catalog import HERE
from bench.programs import RECOGNIZE, BenchError

_SOURCE = str(HERE.parent / "examples" / "matmul.c")
_COMMANDS = {
    "query": ("query", _SOURCE, "matrix_matrix_r"),
    "transform --target cblas": ("transform", _SOURCE, "--target", "cblas"),
    "transform --target cublas": ("transform", _SOURCE, "--target", "cublas"),
}
_ROUNDS = 7


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    @property
    def acceptable(self) -> bool:
        return self.seconds <= 1 and self.megabytes < 200


def command_costs() -> dict[str, Cost]:
    """For each command, the median time and the highest peak."""
    for arguments in _COMMANDS.values():
        _cost(arguments)  # compiles the modules and the templates
    rounds = [{name: _cost(each) for name, each in _COMMANDS.items()} for _ in range(_ROUNDS)]
    return {
        name: Cost(median(r[name].seconds for r in rounds), max(r[name].megabytes for r in rounds))
        for name in _COMMANDS
    }


def _cost(arguments: tuple[str, ...]) -> Cost:
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    child = os.posix_spawn(RECOGNIZE[0], [*RECOGNIZE, *arguments], environment, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    if status != 0:
        raise BenchError(f"recognize {' '.join(arguments)} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)
