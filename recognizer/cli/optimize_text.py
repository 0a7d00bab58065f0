"""The results of `optimize` as text."""

from collections.abc import Iterator

from recognizer.base.wording import duration, few, rewrites
from recognizer.cli.columns import table
from recognizer.dynamic.optimize.results import Kept, Optimized


def text(found: Optimized) -> Iterator[str]:
    before, after = found.seconds_before, found.seconds_after
    if after is None:
        yield f"Nothing to gain, so nothing is changed. The program takes {duration(before)}."
    else:
        yield (
            f"{duration(before)} -> {duration(after)}: {before / after:.2f} times as fast, "
            f"in {found.runs} runs of each.{' The tests pass.' * found.tested}"
        )
        support = f", and {found.support_lines} of support code" * bool(found.support_lines)
        yield f"{found.lines_added} lines added to your files{support}: {few(found.files, 8)}\n"
        yield from table(("gain", "saves", "nest", "rewrite"), [*map(_row, found.rewrites)], (0, 1))
    if found.left:
        rows = [
            (f"{e.share:.0%}", f"{e.file}:{e.line} in {e.function}", e.reason) for e in found.left
        ]
        yield ""
        yield from table(("share", "left as it is", "because"), rows, (0,))
    if found.to_build:
        yield f"\n{found.to_build}"


def _row(kept: Kept) -> tuple[str, ...]:
    others = kept.timed_together - 1
    return (
        f"{kept.speedup:.2f}",
        duration(kept.seconds_saved),
        f"{kept.file}:{kept.line} in {kept.function}",
        rewrites(kept.concepts, kept.routines) + f" (timed with {others} more)" * bool(others),
    )
