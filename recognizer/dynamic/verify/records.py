"""What the program has left about a region. verify/record.c has the same layout."""

from collections.abc import Sequence
from ctypes import Structure, c_char, c_double, c_longlong, sizeof

MOST_REASONS = 64
ORIGINAL, REPLACEMENT, UNTIMED = 2, 3, 4
"""Values of `timed`: the steps of verify/trial.h."""
_DIFFERS, _STRAYS, _CHANGES_INPUT = 1, 2, 3
_COUNTS = ("calls", "tested", "passed", "compared", "inconclusive", "replacing", "failed")


class _Mismatch(Structure):
    _fields_ = (
        *((name, c_longlong) for name in ("kind", "place", "call", "forced", "count")),
        ("bound", c_double),
        ("element", c_char * 128),
        ("expected", c_char * 96),
        ("found", c_char * 96),
    )


class Record(Structure):
    _fields_ = (
        *((name, c_longlong) for name in (*_COUNTS, "timed", "time")),
        ("declined", c_longlong * MOST_REASONS),
        ("error", c_double),
        ("share", c_double),
        ("paths", c_char * 256),
        ("warning", c_char * 256),
        ("mismatch", _Mismatch),
    )


def record_of(data: bytes) -> Record:
    """With no data, that of a region that never ran."""
    return Record.from_buffer_copy(data.ljust(sizeof(Record), b"\0"))


def paths_of(record: Record) -> tuple[str, ...]:
    return tuple(sorted(each.removeprefix(" -> ") for each in _text(record.paths).splitlines()))


def warning_of(record: Record) -> str:
    return _text(record.warning).removeprefix("recognize: ").strip()


def mismatch_of(record: Record, places: Sequence[str]) -> str | None:
    found = record.mismatch
    if not found.kind:
        return None
    when = f"call {found.call}{', with every threshold at 0' * found.forced}"
    array = places[found.place - 1]
    element = _text(found.element) or array
    old, new = _text(found.expected), _text(found.found)
    if found.kind == _DIFFERS:
        bound = f", and rounding explains at most {found.bound:.2g}" * bool(found.bound)
        others = f"; {found.count} elements differ" * (found.count > 1)
        return f"{when}: {element} is {new} where the original gives {old}{bound}{others}"
    change = f", from {old} to {new}" * bool(new)
    if found.kind == _CHANGES_INPUT:
        return f"{when}: the replacement changed an element of its input {array}{change}"
    side = "after" if found.count > 0 else "before"
    where = f"{abs(found.count)} element{'s' * (abs(found.count) > 1)} {side} {element}{change}"
    if found.kind == _STRAYS:
        return f"{when}: the replacement wrote out of range, {where}"
    return f"{when}: the original writes memory that the analysis missed, {where}"


def _text(field: bytes) -> str:
    return field.decode(errors="replace")
