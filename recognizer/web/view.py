"""What is shown of one file. The page and the report are both made from this."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from recognizer.explain import Note, explain
from recognizer.ir.nest import assignments
from recognizer.ir.statements import Function, Repeat, statements
from recognizer.limits import TooComplex
from recognizer.matches import Match
from recognizer.options import Options, Verdict
from recognizer.rewriting.output import Done
from recognizer.search import search
from recognizer.survey import Survey
from recognizer.web.comparison import Comparison, compare
from recognizer.web.graph import Graph, graph_of
from recognizer.web.listing import Line, listing, text_lines

STANDINGS = ("proved", "guarded", "refused", "unmatched")
"""A verdict's status, except that a refusal with no concept is `unmatched`; the best is first."""


@dataclass(frozen=True)
class NestView:
    file: str
    function: str
    source: tuple[Line, ...]
    verdicts: tuple[Verdict, ...]
    trees: tuple[Match, ...]
    graph: Graph | None
    notes: tuple[Note, ...]
    """How it falls short of the nearest concept."""

    @property
    def line(self) -> int:
        return self.source[0].number

    @property
    def end_line(self) -> int:
        return self.source[-1].number

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def best(self) -> Verdict:
        return min(self.verdicts, key=lambda each: STANDINGS.index(standing(each)))

    @property
    def work(self) -> int:
        return max(each.work for each in self.verdicts)


@dataclass(frozen=True)
class FileView:
    file: str
    nests: tuple[NestView, ...]
    """Its own, then those of its headers in which something was recognized."""
    comparison: Comparison


@dataclass(frozen=True)
class _Place:
    """A nest in the text, with any that shares a line or an edit with it."""

    file: str
    line: int
    end_line: int
    function: str
    reading: tuple[Function, Repeat] | None
    """A function that is too large to read stands as a whole for its nests, and has none."""
    verdicts: tuple[Verdict, ...] = ()

    def holds(self, file: str, line: int) -> bool:
        return file == self.file and self.line <= line <= self.end_line


def standing(verdict: Verdict) -> str:
    return verdict.status if verdict.concepts else "unmatched"


def view_of(survey: Survey, done: Done, options: Options) -> FileView:
    told = [each for each in done.verdicts if each.file == survey.path or each.concepts]
    concepts = dict.fromkeys(concept for each in told for concept in each.concepts)
    matches = [match for concept in concepts for match in search(survey, concept).matches]
    texts = {**survey.program.texts, survey.path: survey.raw}
    lines_of = cache(lambda file: text_lines(texts[file]))
    nests = (
        NestView(
            _name(place.file),
            place.function,
            listing(lines_of(place.file), range(place.line, place.end_line + 1)),
            place.verdicts,
            _trees(place, matches),
            _graph(survey, *place.reading) if place.reading else None,
            _notes(survey, place, options),
        )
        for place in _places(survey, told, options)
        if place.verdicts and place.file in texts
    )
    name = _name(survey.path)
    own_first = sorted(nests, key=lambda nest: nest.file != name)
    return FileView(name, tuple(own_first), compare(done.original, done.text, survey.path))


def _name(path: str) -> str:
    """Relative if it lies under the working folder. A link keeps its own name."""
    place = Path(os.path.normpath(path))
    return os.fspath(place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place)


def _places(survey: Survey, verdicts: Sequence[Verdict], options: Options) -> list[_Place]:
    places: list[_Place] = []
    for place in _unjoined(survey):
        own = tuple(each for each in verdicts if place.holds(each.file, each.line))
        last = places[-1] if places and places[-1].file == place.file else None
        # Unless the user has left it out, a nest with no verdict went into its neighbour's edit.
        is_joined = not (own or options.only or options.concept) and place.file == survey.path
        if last and (
            place.line <= last.end_line or (is_joined and last.function == place.function)
        ):
            end, both = max(last.end_line, place.end_line), dict.fromkeys(last.verdicts + own)
            places[-1] = replace(last, end_line=end, verdicts=tuple(both))
        else:
            places.append(replace(place, verdicts=own))
    return places


def _unjoined(survey: Survey) -> list[_Place]:
    read = (
        _Place(loop.span.file, loop.span.line, loop.span.end_line, function.name, (function, loop))
        for (function, loop), *_ in survey.nests()
    )
    unread = (_Place(s.file, s.line, s.end_line, s.function, None) for s in survey.program.skipped)
    return sorted((*read, *unread), key=lambda place: (place.file, place.line))


def _trees(place: _Place, matches: Sequence[Match]) -> tuple[Match, ...]:
    """The matches of the verdicts' concepts, but for those that are part of another."""
    concepts = {concept for each in place.verdicts for concept in each.concepts}
    found = [m for m in matches if m.concept in concepts and place.holds(m.file, m.start_line)]
    parts = {_identity(part) for match in found for part in _parts(match)}
    wholes = (match for match in found if _identity(match) not in parts)
    return tuple(sorted(wholes, key=lambda match: match.start_line))


def _parts(match: Match) -> Iterator[Match]:
    for child in match.children:
        yield child
        yield from _parts(child)


def _identity(match: Match) -> tuple[str, object]:
    return match.concept, match.operands.get("statement") or (match.start_line, match.end_line)


def _graph(survey: Survey, function: Function, nest: Repeat) -> Graph | None:
    """Of the outermost loop in whose normal form a statement is understood."""
    for loop in statements((nest,)):
        with suppress(TooComplex, RecursionError):
            for facts in survey.facts(function, loop) if isinstance(loop, Repeat) else ():
                if any(assignments(facts.nest.body)):
                    return graph_of(facts)
    return None


def _notes(survey: Survey, place: _Place, options: Options) -> tuple[Note, ...]:
    if any(each.concepts for each in place.verdicts):
        return ()
    said = explain(survey, place.line, None, options)
    return tuple(each for each in said if isinstance(each, Note))
