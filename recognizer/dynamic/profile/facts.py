"""A profile as Prolog facts, which rules/vocabulary/observations.pl joins to a nest's loops."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recognizer.base.resources import folders, using
from recognizer.dynamic.profile.results import FORMAT, Nest, Profile
from recognizer.reasoner.terms import Argument, Raw, term

_HEAD = f"""\
% Written by `recognize profile`, in format {FORMAT}.
:- module(profile, []).
:- multifile observations:observation/4.
"""


def as_prolog(profile: Profile) -> str:
    clauses = (
        term("observation", nest.file, nest.function, loop.line, what)
        for nest in profile.nests
        for place, loop in enumerate(nest.loops)
        for what in _observations(nest, place)
    )
    return "\n".join([_HEAD, *(f"observations:{each.text}." for each in dict.fromkeys(clauses))])


@contextmanager
def observing(profile: Profile) -> Iterator[None]:
    """Within the block, the rules see the observations."""
    if not folders().added:  # no built-in rule asks for them, and a new folder misses the cache
        yield
        return
    with tempfile.TemporaryDirectory(prefix="recognize-") as folder:
        Path(folder, "profile.pl").write_text(f"{as_prolog(profile)}\n", "ascii")
        with using(rules=folder):
            yield


def _observations(nest: Nest, place: int) -> Iterator[Raw]:
    loop = nest.loops[place]
    yield term("executions", loop.executions)
    if loop.trips is not None:
        yield term("trips", loop.trips, _known(loop.most_trips))
    yield term("tracking", "none" if loop.dependences is None else nest.tracking)
    for each in loop.dependences or ():
        yield term("carried", each.kind, each.variable, _known(each.shortest), _known(each.longest))
    yield from (term("unseen", each) for each in loop.unseen)
    for array in nest.arrays:
        bins = (bin for each in array.strides if each.loop == place for bin in each.bytes)
        yield from (term("stride", array.name, _known(bin.value), bin.count) for bin in bins)
    if place == 0:
        yield from _of_nest(nest)
    yield from (term("advice", each.kind) for each in nest.advice if each.line == loop.line)


def _of_nest(nest: Nest) -> Iterator[Raw]:
    yield term("time", nest.seconds, nest.share)
    if nest.critical_path and nest.parallelism:
        yield term("critical_path", nest.critical_path, nest.parallelism)
    for each in nest.arrays:
        yield term("array", each.name, each.footprint, each.reuse, _known(each.coalescing))


def _known(value: Argument | None) -> Argument:
    return "unknown" if value is None else value
