"""Whether two runs of a trial agree.

Results must be equal, but for the sign of a zero and the bits of a NaN. The exception is a function
in which a rewrite may round differently: one that adds up floating numbers, goes to a library, or
calls an inexact math function on a device or in lanes. Then:

- If the original never rounded and its terms are short, no order rounds, and results must be equal.
- Otherwise, if nothing reads a rounded result, the error is bounded by the size of the terms.
- Otherwise the program may magnify an error without limit, and only the way it ends is compared.

The grammar leaves these marks on a function: `sums`, `divides` (by a number whose reciprocal may be
inexact), `approximates`, `repeats`, and `reads`, `writes` or `scales` with a floating variable.
"""

import math
import re
import signal
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

# In the order of the table in trial.c.
TRIALS = (
    *("ordinary", "square", "one row", "negative size", "empty rows", "same array", "overlap"),
    *("fractions", "huge arrays", "tiny arrays", "subnormal", "mixed magnitudes", "not finite"),
    "wide integers",
)


class Precision(NamedTuple):
    epsilon: float
    smallest: float
    largest: float


_FLOAT, _DOUBLE = Precision(2**-23, 2**-126, 2.0**127), Precision(2**-52, 2**-1022, 2.0**1023)
_EXACT = (0.0, 0.0)


@dataclass(frozen=True)
class Trial:
    """All that one trial printed."""

    text: str

    @property
    def ending(self):
        found = re.search(r"^ended (-?\d+)$", self.text, re.M)
        return int(found[1]) if found else 0

    @property
    def failed_assertion(self):
        return self.ending == -signal.SIGABRT and "Assertion" in self.text

    @property
    def defined(self):
        return self.ending == 0 or self.failed_assertion

    @property
    def results(self):
        """Without the function's number, which differs from file to file."""
        return re.findall(r"^= (.*)$", re.sub(r"_\d+ ", " ", self.text), re.M)


def trials_in(output):
    _, *parts = re.split(r"^# (\d+) (\d+)\n", output, flags=re.M)
    columns = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return {(int(function), int(trial)): Trial(text) for function, trial, text in columns}


def allowance(function, setting, original):
    """The relative and the absolute error that are allowed, or None if there is no bound."""
    marks = Counter(function.marks)
    has_vector_math = setting.target == "openmp" and setting.optimization != "-O0"
    approximate = marks["approximates"] and (setting.target == "opencl" or has_vector_math)
    if original.ending or not (marks["sums"] or setting.calls_only or approximate):
        return _EXACT
    count, total, unit, rounded, overlapping = map(
        _number, re.search(r"^terms (.*)$", original.text, re.M)[1].split()
    )
    single = re.search(r"float|\df\b|fabsf", function.text) or setting.narrows(function.text)
    precision = _FLOAT if single else _DOUBLE
    # The 8 stands for the values that the sums start from.
    short = 8 * (total + 8) * precision.epsilon < unit
    if short and not (rounded or approximate or marks["divides"]):
        return _EXACT
    if overlapping or total > precision.largest / 16 or _reads_results(marks):
        return None
    relative = (16 + min(count, 256)) * precision.epsilon
    return relative, relative * total + precision.smallest


def _reads_results(marks):
    written = {mark.split()[1]: times for mark, times in marks.items() if mark.startswith("writes")}
    return marks["repeats"] or any(
        marks[f"reads {name}"] or (marks[f"scales {name}"] and times > 1)
        for name, times in written.items()
    )


def difference(original, other, allowed=_EXACT):
    """The kind of failure and its details, or None."""
    if original.ending != other.ending:
        said = [line for line in other.text.splitlines() if line and not line.startswith("= ")]
        return "ends differently", " | ".join(said[:4] + said[4:][-1:])
    if allowed is None or original.ending or original.results == other.results:
        return None
    expected, actual = _values(original), _values(other)
    for name in expected | actual:
        # An element that one run does not print still has the old value, which the other prints.
        want = expected[name][0] if name in expected else actual[name][1]
        got = actual[name][0] if name in actual else expected[name][1]
        if not _close(want, got, allowed):
            return "changed result", f"{name[0]} is {got}, and should be {want}"
    return None


def _values(trial):
    found, seen = {}, Counter()
    for name, new, *old in map(str.split, trial.results):
        seen[name] += 1
        found[name, seen[name]] = _number(new), _number(old[0]) if old else None
    return found


def _number(text):
    return int(text) if text.lstrip("-").isdigit() else float.fromhex(text)


def _close(want, got, allowed):
    if not (isinstance(want, float) and isinstance(got, float)):
        return want == got
    if not math.isfinite(want) and not math.isfinite(got):
        return allowed is not _EXACT or str(want) == str(got)
    relative, absolute = allowed
    return math.isfinite(want) and abs(want - got) <= relative * abs(want) + absolute
