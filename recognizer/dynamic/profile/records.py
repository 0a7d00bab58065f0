"""The files that the run-time code leaves, as repository/profile/ lays them out."""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from recognizer.dynamic.profile.results import Kind

_BINS = 8
KINDS: tuple[Kind, ...] = ("true", "anti", "output")
STRIDE = 4
"""A tally's kind, after the three that count from 1."""


class Timer(NamedTuple):
    executions: int
    trips: int
    most: int
    started: int
    total: int
    inner: int
    depth: int
    skip: int
    weight: int
    caller: int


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
    kind: int
    loop: int
    site: Site
    source: Site | None
    others: int
    least: int
    most: int
    bins: Mapping[int, int]


Data = Mapping[str, bytes]


def timers(data: Data) -> list[list[Timer]]:
    """For each thread, by the number of the loop."""
    return [[*map(Timer._make, rows)] for _, rows in _files(data, "timers", len(Timer._fields))]


def loop_totals(data: Data) -> list[list[LoopTotals]]:
    """For each process, by the number of the loop."""
    files = _files(data, "loops", len(LoopTotals._fields))
    return [[*map(LoopTotals._make, rows)] for _, rows in files]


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
                yield Tally(kind, loop, *ends, others, least, most, bins)


def _files(data: Data, name: str, words: int) -> Iterator[tuple[str, list[tuple[int, ...]]]]:
    for file, contents in data.items():
        if file.startswith(f"{name}.") and contents:
            yield file.split(".")[1], list(struct.iter_unpack(f"{words}l", contents))
