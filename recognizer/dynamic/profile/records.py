"""The files that the run-time code leaves, as repository/runtime/profile/ lays them out."""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from recognizer.dynamic.profile.results import Kind

_BINS = 8
_THREAD = struct.Struct("6l")
KINDS: tuple[Kind, ...] = ("true", "anti", "output")


class Timer(NamedTuple):
    executions: int
    trips: int
    most: int
    started: int
    total: int
    inner: int
    depth: int
    is_sampled: int
    caller: int


class Thread(NamedTuple):
    began: int
    last_seen: int
    """When it last read the clock."""
    timers: list[Timer]
    """By the number of the loop."""


class LoopTotals(NamedTuple):
    entered: int
    finished: int
    missed: int
    trips: int
    most_trips: int
    work: int
    measured: int
    iterations: int
    critical_path: int


class Site(NamedTuple):
    """An instruction that accesses memory, as run by one nest."""

    number: int
    nest: int
    module: int
    address: int
    scalar: int
    size: int
    writes: int
    unstrided: int
    """The accesses that no tally of strides has counted."""
    footprint: int


class Tally(NamedTuple):
    """A histogram, for one loop and site, of the distances of a dependence or of strides."""

    kind: Kind | None
    """None for strides."""
    loop: int
    site: Site
    source: Site | None
    others: int
    least: int
    most: int
    bins: Mapping[int, int]


Data = Mapping[str, bytes]


def threads(data: Data) -> Iterator[Thread]:
    for name, contents in data.items():
        if name.startswith("timers.") and contents:
            began, last_seen, *_ = _THREAD.unpack_from(contents)
            rows = struct.iter_unpack(f"{len(Timer._fields)}l", contents[_THREAD.size :])
            yield Thread(began, last_seen, [*map(Timer._make, rows)])


def loop_totals(data: Data, number: int) -> LoopTotals:
    """Of one loop, over all processes."""
    width = len(LoopTotals._fields)
    found = [LoopTotals(*rows[number]) for _, rows in _files(data, "loops", width)]
    sums = LoopTotals(*(sum(each[at] for each in found) for at in range(width)))
    return sums._replace(most_trips=max((each.most_trips for each in found), default=0))


def sites(data: Data) -> dict[tuple[str, int], Site]:
    """By process and number."""
    files = _files(data, "sites", len(Site._fields))
    return {(process, row[0]): Site(*row) for process, rows in files for row in rows if row[0]}


def tallies(data: Data) -> Iterator[Tally]:
    known = sites(data)
    for process, rows in _files(data, "tallies", 9 + 2 * _BINS):
        for kind, loop, site, source, others, least, most, *rest in rows:
            bins = {v: count for v, count in zip(rest, rest[_BINS:-2], strict=False) if count}
            if bins:
                ends = known[process, site], known.get((process, source))
                yield Tally((*KINDS, None)[kind - 1], loop, *ends, others, least, most, bins)


def _files(data: Data, name: str, words: int) -> Iterator[tuple[str, list[tuple[int, ...]]]]:
    for file, contents in data.items():
        if file.startswith(f"{name}.") and contents:
            yield file.split(".")[1], list(struct.iter_unpack(f"{words}l", contents))
