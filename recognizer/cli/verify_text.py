"""The results of `verify` as text."""

from collections.abc import Iterator

import click

from recognizer.base.measured import Measured, Measurements
from recognizer.base.wording import duration
from recognizer.cli.columns import table

_TIMES = ("original", "rewritten", "speed-up")
_HEADS = ("region", "routine", "result", "calls", "guard passed", "largest error", *_TIMES)
_COLOURS = {"verified": "green", "unverified": "yellow", "mismatch": "red"}


def text(results: Measurements) -> Iterator[str]:
    if not results.regions:
        yield "nothing to rewrite, so nothing to verify"
        return
    heading, *lines = table(_HEADS, [*map(_row, results.regions)], range(3, len(_HEADS)))
    yield heading
    for region, line in zip(results.regions, lines, strict=True):
        yield click.style(line, fg=_COLOURS[region.status])
        yield from (f"    {remark}" for remark in _remarks(region, bool(results.notes)))
    statuses: list[str] = [each.status for each in results.regions]
    counts = {name: statuses.count(name) for name in _COLOURS}
    counts["faster"] = sum(each.is_faster for each in results.regions)
    yield ", ".join(f"{name}: {count}" for name, count in counts.items())


def _row(region: Measured) -> tuple[str, ...]:
    times = (region.original_seconds, region.replacement_seconds)
    return (
        f"{region.file}:{region.line}",
        ", ".join(dict.fromkeys(region.routines)),
        region.status,
        str(region.calls),
        f"{region.passed} of {region.tested}" if region.tested else "-",
        f"{region.largest_error:.2g}" if region.compared else "-",
        *(duration(each) if region.speedup else "-" for each in times),
        f"{region.speedup:.2f}" if region.speedup else "-",
    )


def _remarks(region: Measured, has_notes: bool) -> Iterator[str]:
    """A note may be that a device is missing, so then it matters where the work went."""
    if region.detail:
        yield region.detail
    if region.declined:
        reasons = (f"{_times(count)}, because {why}" for why, count in region.declined.items())
        forced = region.compared - region.passed
        compared = f"; compared {_times(forced)} with every threshold at 0" * (forced > 0)
        yield f"the original ran {'; '.join(reasons)}{compared}"
    is_elsewhere = has_notes and not any(path in " ".join(region.routines) for path in region.paths)
    if region.compared and region.paths and (is_elsewhere or region.paths == ("loop",)):
        yield f"with every threshold at 0, the work went to: {', '.join(region.paths)}"


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
