"""What the user is told of a region."""

from collections.abc import Iterable
from typing import Literal

from recognizer.base.options import Verdict
from recognizer.base.wording import rewrites
from recognizer.transform.legality.overlap import Overlap
from recognizer.transform.legality.region import Region

ALIAS_REMEDY = "`restrict` or --assume no-alias would remove the overlap test"


def overlapping(overlaps: Iterable[Overlap]) -> list[str]:
    others: dict[str, dict[str, None]] = {}
    for written, other in (overlap.names for overlap in overlaps):
        others.setdefault(written, {})[other] = None
    return [f"{name} overlaps {' or '.join(found)}" for name, found in others.items()]


def assumed_apart(overlaps: Iterable[Overlap]) -> list[str]:
    """A note, if there are any."""
    assumed = overlapping(overlaps)
    return [f"assumed never to happen: {', '.join(assumed)}"] if assumed else []


def verdict_on(region: Region, status: Literal["proved", "guarded", "refused"]) -> Verdict:
    span = region.loop.span
    return Verdict(file=span.file, line=span.line, function=region.function.name, status=status)


def headline(verdict: Verdict) -> str:
    """For the comment above a rewritten region."""
    when = f" The original runs if {verdict.detail}." if verdict.detail else ""
    return f"{rewrites(verdict.concepts, verdict.routines)}.{when}"
