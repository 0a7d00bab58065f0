"""Comparing the times of two programs, in as few runs as the noise allows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev

LEAST_GAIN = 1.02
_CLEAR = 1.3
"""Two pairs of runs suffice if each run of one program takes this many times each of the other."""
_LEAST_PAIRS, _USUAL_PAIRS, _MOST_PAIRS = 3, 6, 40
_FOR_MANY_LOOKS = 1.5
"""A test after every pair has more chances to err than a single one."""
_PATIENCE = 20.0
"""The seconds after which no more than the usual pairs are run."""


@dataclass(frozen=True)
class Comparison:
    before: float
    after: float
    """The median seconds of each."""
    pairs: int
    is_faster: bool
    """Whether the gain is worth having, and beyond the noise."""

    @property
    def speedup(self) -> float:
        return self.before / self.after


def compare(old: Callable[[], float], new: Callable[[], float]) -> Comparison:
    """Each argument runs its program once. They take turns to go first, so drift cancels."""
    before, after = list[float](), list[float]()
    while True:
        turns = [(old, before), (new, after)]
        for run, times in turns if len(before) % 2 else reversed(turns):
            times.append(run())
        is_faster = _decision(before, after)
        is_late = len(before) >= _USUAL_PAIRS and sum(before) + sum(after) > _PATIENCE
        if is_faster is not None or is_late or len(before) == _MOST_PAIRS:
            return Comparison(median(before), median(after), len(before), bool(is_faster))


def _decision(before: Sequence[float], after: Sequence[float]) -> bool | None:
    """Whether the second program is faster, or None while more runs are needed."""
    if len(before) > 1 and min(before) > _CLEAR * max(after):
        return True
    if len(before) > 1 and min(after) > _CLEAR * max(before):
        return False
    if len(before) < _LEAST_PAIRS:
        return None
    mean, error = _interval([math.log(b / a) for b, a in zip(before, after, strict=True)])
    least = math.log(LEAST_GAIN)
    if mean >= least and mean > _FOR_MANY_LOOKS * error:
        return True
    # To give up a gain by mistake costs less than to slow a program, so it takes less evidence.
    return False if mean + error / 2 < least else None


def _interval(values: Sequence[float]) -> tuple[float, float]:
    """The trimmed mean and its error at 99%, by Yuen's method: a disturbed run counts little."""
    ordered, cut = sorted(values), len(values) // 5
    kept = ordered[cut : len(ordered) - cut]
    winsorized = [kept[0]] * cut + kept + [kept[-1]] * cut
    freedom = len(kept) - 1
    quantile = 2.33 * (1 + 1.6 / freedom + 4.8 / freedom**2)  # Student's t, to within 6%
    return fmean(kept), quantile * stdev(winsorized) * math.sqrt(len(values)) / len(kept)
