"""Whether an original and its rewrite printed the same."""

import math
import re
from contextlib import suppress

from recognizer.authoring.programs import Failed

_TOLERANCE = {"d": 1e-11, "f": 1e-4, "i": 0}
_NUMBER = re.compile(r"([-+]?(?:\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+|\bnan\b|\binf\b))", re.I)


def assert_same(expected: str, actual: str) -> None:
    """Floating-point numbers may differ by rounding, and nothing else may."""
    old, new = expected.splitlines(), actual.splitlines()
    if not old:
        raise Failed("the original printed nothing")
    if len(old) != len(new):
        raise Failed(f"the rewritten program printed {len(new)} lines, and not {len(old)}")
    for line, texts in enumerate(zip(old, new, strict=True), 1):
        (form, want), (other, got) = map(_numbers, texts)
        if (form, len(want)) != (other, len(got)):
            raise Failed(
                f"line {line} of the output is '{texts[1][:80]}', and not '{texts[0][:80]}'"
            )
        allowed = _TOLERANCE.get(form, _TOLERANCE["f"]) * max(
            [1, *map(abs, filter(math.isfinite, want))]
        )
        for index, (a, b) in enumerate(zip(want, got, strict=True)):
            if not (abs(a - b) <= allowed if math.isfinite(a) else not math.isfinite(b)):
                raise Failed(f"line {line} of the output, element {index}: {b}, and not {a}")


def _numbers(line: str) -> tuple[str, list[float]]:
    """A line's form and numbers. support.c prints a type letter first; others count as floats."""
    kind, *words = line.split() or [""]
    if kind in _TOLERANCE:
        with suppress(ValueError):
            return kind, [*map(int if kind == "i" else float, words)]
    parts = _NUMBER.split(line)
    return "#".join(parts[::2]), [*map(float, parts[1::2])]
