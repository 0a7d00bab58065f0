"""From the timers of the first pass to each nest's share and trips."""

from collections.abc import Sequence

from recognizer.dynamic.harness import Run
from recognizer.dynamic.profile import records
from recognizer.dynamic.profile.marks import numbered
from recognizer.dynamic.profile.outline import Shape
from recognizer.dynamic.profile.records import Timer
from recognizer.dynamic.profile.results import Loop, Nest

_SECOND = 1e9


def timed(shapes: Sequence[Shape], run: Run) -> tuple[float, dict[Shape, Nest]]:
    """The time of the whole run, and the nests that ran, the longest first."""
    if not (found := [each for each in records.threads(run.data) if each.began]):
        return run.seconds, {}
    began, ended = min(each.began for each in found), max(each.last_seen for each in found)
    threads, numbers = [each.timers for each in found], numbered(shapes)
    if run.trouble and run.trouble.kind != "exit":
        ended = max(ended, began + round(run.seconds * _SECOND))
        threads = [_stopped(each, ended) for each in threads]
    timers = {span: [each[number] for each in threads] for span, number in numbers.items()}
    totals = {s: sum(each.total for each in timers[s.span]) for s in shapes}
    own = {s: max(totals[s] - sum(each.inner for each in timers[s.span]), 0) for s in shapes}
    whole = max(ended - began, sum(own.values()), 1)  # threads together take longer than the run
    nests = {
        shape: Nest(
            file=shape.span.file,
            line=shape.span.line,
            end_line=shape.span.end_line,
            function=shape.function,
            seconds=totals[shape] / _SECOND,
            share=min(totals[shape] / whole, 1.0),
            own_share=own[shape] / whole,
            loops=tuple(_loop(each, timers[each.span]) for each in shape.loops()),
        )
        for shape in sorted(shapes, key=totals.__getitem__, reverse=True)
        if any(each.executions or each.total or each.started for each in timers[shape.span])
    }
    return (ended - began) / _SECOND, nests


def _stopped(timers: list[Timer], ended: int) -> list[Timer]:
    """As if the nests that were running had ended with the program."""
    found, caller = list(timers), 0
    for started, number in sorted((t.started, n) for n, t in enumerate(timers) if t.started):
        elapsed = ended - started
        found[number] = found[number]._replace(total=found[number].total + elapsed)
        found[caller] = found[caller]._replace(inner=found[caller].inner + elapsed)
        caller = number
    return found


def _loop(shape: Shape, timers: Sequence[Timer]) -> Loop:
    executions = sum(each.executions for each in timers)
    is_counted = executions and shape.body and not shape.is_threaded
    return Loop(
        line=shape.span.line,
        depth=shape.depth,
        executions=executions,
        trips=sum(each.trips for each in timers) if is_counted else None,
        most_trips=max(each.most for each in timers) if is_counted else None,
    )
