"""The command that checks rewrites on the user's own program."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

import recognizer
from recognizer.cli.projects import Tree
from recognizer.cli.running import check_output, program_options
from recognizer.cli.shared import rewriting_options
from recognizer.errors import RecognizeError
from recognizer.files import write_all
from recognizer.measured import Measured, Measurements, duration
from recognizer.running import Program
from recognizer.verify.program import verify as verified

_TIMES = ("original", "rewritten", "speed-up")
_HEADS = ("region", "routine", "result", "calls", "guard passed", "largest error", *_TIMES)
_LEFT_ALIGNED = 3
_COLOURS = {"verified": "green", "unverified": "yellow", "mismatch": "red"}


@click.command()
@rewriting_options
@click.option("--first", type=click.IntRange(1), metavar="N", help="Try N calls of each region.")
@click.option("-o", "--output", metavar="FILE", help="Save the results, for --only-faster.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@program_options
def verify(
    program: Program,
    tree: Tree,
    first: int | None,
    output: str | None,
    form: str,
    assume: tuple[str, ...],
    **rest: Any,
) -> None:
    """Run each rewrite beside its original, and compare their results and times."""
    check_output(output, program)
    options = recognizer.Options(assume=frozenset(assume), **rest)
    results = verified(program, options, tree.workers, first)
    click.echo(results.to_json() if form == "json" else "\n".join(_text(results)))
    for note in results.notes:
        click.echo(f"note: {note}", err=True)
    if output:
        write_all({output: f"{results.to_json()}\n".encode()})
    has_mismatch = any(each.status == "mismatch" for each in results.regions)
    if results.trouble and not has_mismatch:
        raise RecognizeError(results.trouble)
    if results.trouble:
        click.echo(results.trouble, err=True)
    sys.exit(has_mismatch)


def _text(results: Measurements) -> Iterator[str]:
    if not results.regions:
        yield "nothing to rewrite, so nothing to verify"
        return
    rows = [_HEADS, *map(_row, results.regions)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield _aligned(_HEADS, widths)
    for region, row in zip(results.regions, rows[1:], strict=True):
        yield click.style(_aligned(row, widths), fg=_COLOURS[region.status])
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


def _aligned(row: Sequence[str], widths: Sequence[int]) -> str:
    cells = enumerate(zip(row, widths, strict=True))
    return "  ".join(c.ljust(w) if at < _LEFT_ALIGNED else c.rjust(w) for at, (c, w) in cells)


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
