"""Compares what two programs print: on each line, a type letter and numbers."""

import math
from collections.abc import Mapping

from bench.gpu.script.session import Problem


def require_same(expected: str, found: str, tolerances: Mapping[str, float], floor: float) -> None:
    """A letter's tolerance is relative to its line's largest number, or to `floor`."""
    wanted, lines = expected.splitlines(), found.splitlines()
    if not wanted or len(wanted) != len(lines):
        raise Problem("wrong", f"{len(lines)} lines of output, not {len(wanted)}")
    for number, (old, new) in enumerate(zip(wanted, lines, strict=True), 1):
        if old != new and not _close(old.split(), new.split(), tolerances, floor):
            raise Problem("wrong", f"line {number} is '{new[:80]}', not '{old[:80]}'")


def _close(old: list[str], new: list[str], tolerances: Mapping[str, float], floor: float) -> bool:
    if len(old) != len(new) or old[:1] != new[:1] or old[0] not in tolerances:
        return False
    pairs = [(float(a), float(b)) for a, b in zip(old[1:], new[1:], strict=True)]
    most = tolerances[old[0]] * max([floor, *(abs(a) for a, _ in pairs if math.isfinite(a))])
    return all(abs(a - b) <= most if math.isfinite(a) else not math.isfinite(b) for a, b in pairs)
