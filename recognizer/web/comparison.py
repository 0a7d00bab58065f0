"""A file and its rewrite, side by side."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from recognizer.frontend import markers
from recognizer.frontend.lexer import line_starts
from recognizer.web.listing import Line, listing, text_lines

_CONTEXT = 3


@dataclass(frozen=True)
class Row:
    old: Line | None
    new: Line | None
    is_changed: bool


@dataclass(frozen=True)
class Addition:
    """Support code. It is shown apart, as it would bury the changes to the user's own lines."""

    title: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    hunks: tuple[tuple[Row, ...], ...]
    additions: tuple[Addition, ...]


def compare(old: bytes, new: bytes, path: str) -> Comparison:
    if old == new:
        return Comparison((), ())
    before, after = text_lines(old), text_lines(new)
    sections = _sections(new, path)
    left, right = _outside(before, _sections(old, path)), _outside(after, sections)
    matcher = SequenceMatcher(None, [before[n - 1] for n in left], [after[n - 1] for n in right])
    hunks = []
    for group in matcher.get_grouped_opcodes(_CONTEXT):
        (_, i, _, j, _), (_, _, i_end, _, j_end) = group[0], group[-1]
        olds = dict(enumerate(listing(before, left[i:i_end]), i))
        news = dict(enumerate(listing(after, right[j:j_end]), j))
        rows = (
            Row(olds.get(a), news.get(b), tag != "equal")
            for tag, i1, i2, j1, j2 in group
            for a, b in zip_longest(range(i1, i2), range(j1, j2), fillvalue=-1)
        )
        hunks.append(tuple(rows))
    additions = (
        Addition(f"{kind}, from line {at.start}", tuple(after[at.start - 1 : at.stop - 1]))
        for kind, at in sections.items()
    )
    return Comparison(tuple(filter(_says_something, hunks)), tuple(additions))


def _sections(text: bytes, path: str) -> dict[str, range]:
    """The numbers of the lines that hold support code."""
    starts = line_starts(text)
    found = {
        "Declarations": markers.declarations(text, path),
        "Support code": markers.support(text, path),
    }
    return {
        kind: range(bisect(starts, each.start), bisect(starts, each.end))
        for kind, each in found.items()
        if each and not each.header
    }


def _outside(lines: Sequence[str], sections: dict[str, range]) -> list[int]:
    """The numbers of the lines outside the sections, except a blank line that follows one."""
    inside = {number for section in sections.values() for number in section}
    inside |= {at.stop for at in sections.values() if not "".join(lines[at.stop - 1 : at.stop])}
    return [number for number in range(1, len(lines) + 1) if number not in inside]


def _says_something(hunk: tuple[Row, ...]) -> bool:
    """The blank line that sets support code apart is no change to speak of."""
    changed = (line for row in hunk if row.is_changed for line in (row.old, row.new) if line)
    return any(line.text.strip() for line in changed)
