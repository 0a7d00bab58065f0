"""Phrases that several kinds of output share."""

from collections.abc import Iterable, Sequence

_UNITS = (("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9))


def duration(seconds: float) -> str:
    name, unit = next((each for each in _UNITS if seconds >= each[1]), _UNITS[-1])
    return f"{seconds / unit:.{0 if seconds >= 100 * unit else 1}f} {name}"


def few(items: Sequence[str], most: int = 3) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def rewrites(concepts: Iterable[str], routines: Iterable[str]) -> str:
    pairs = zip(concepts, routines, strict=True)
    return ", ".join(f"{concept} -> {routine}" for concept, routine in pairs)
