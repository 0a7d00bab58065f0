"""A profile as text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import click

from recognizer.base.wording import duration, few
from recognizer.cli.columns import table
from recognizer.dynamic.profile.results import COLD, Array, Bin, Dependence, Loop, Nest, Profile

_MOST_COLD_NESTS = 10
_MOST_ROWS = 8
_COLOURS = {"transform": "green", "directive": "cyan"}


def text(profile: Profile) -> Iterator[str]:
    if not profile.nests:
        yield "No loop ran."
        return
    cold = [each for each in profile.nests if each.note == COLD]
    yield f"The run took {duration(profile.seconds)}.\n"
    listed = [each for each in profile.nests if each not in cold[_MOST_COLD_NESTS:]]
    heads = "share", "own", "time", "runs", "trips", "nest"
    yield from table(heads, [*map(_timed, listed)], range(5))
    if len(cold) > _MOST_COLD_NESTS:
        yield f"and {len(cold) - _MOST_COLD_NESTS} more"
    for nest in (each for each in profile.nests if each.note != COLD):
        yield ""
        yield from _details(nest)
    advised = [(nest, each) for nest in profile.nests for each in nest.advice]
    advised.sort(key=lambda pair: -pair[1].share)
    yield from ["\nAdvice, by share of the time:"] * bool(advised)
    for nest, each in advised:
        kind = click.style(f"[{each.kind}]", fg=_COLOURS.get(each.kind))
        yield f"{each.share:6.1%}  {nest.file}:{each.line}: {kind} {each.text}"


def _timed(nest: Nest) -> tuple[str, ...]:
    """The trips are those along the path to the busiest loop."""
    busiest = max(nest.loops, key=lambda each: (each.trips or 0, bool(each.executions), each.depth))
    path = {each.depth: each for each in nest.loops[: nest.loops.index(busiest) + 1]}
    return (
        f"{nest.share:.1%}",
        f"{nest.own_share:.1%}",
        duration(nest.seconds),
        f"{nest.loops[0].executions:,}",
        " x ".join(_trips(path[depth]) for depth in range(busiest.depth + 1)),
        f"{nest.file}:{nest.line} in {nest.function}",
    )


def _trips(loop: Loop) -> str:
    return "?" if loop.trips is None else f"{loop.trips / loop.executions:,.0f}"


def _details(nest: Nest) -> Iterator[str]:
    yield click.style(f"{nest.file}:{nest.line} in {nest.function}", bold=True)
    if nest.note:
        yield f"  {'partly' if nest.tracking == 'partial' else 'not'} tracked: {nest.note}"
    if nest.parallelism:
        yield (
            f"  {nest.iterations:,} iterations, {nest.critical_path:,} on the critical path: "
            f"parallelism {nest.parallelism:,.1f}"
        )
    for loop in nest.loops if nest.tracking != "none" else ():
        yield from (f"{'  ' * (loop.depth + 1)}{line}" for line in _loop(loop, nest))
    if nest.arrays:
        along = nest.thread_loop
        threads = "" if along is None else f"threads on {nest.loops[along].line}"
        heads = "reads", "writes", "bytes", "reuse", "array", threads, "strides by line"
        rows = [_array(each, nest) for each in nest.arrays[:_MOST_ROWS]]
        yield from (f"  {line}" for line in table(heads, rows, range(4)))


def _loop(loop: Loop, nest: Nest) -> Iterator[str]:
    head = f"loop at line {loop.line}"
    if loop.trips is not None:
        is_even = loop.trips == (loop.most_trips or 0) * loop.executions
        head += f", {_trips(loop)} trips" + ("" if is_even else f" (at most {loop.most_trips:,})")
    if loop.dependences is None:
        yield f"{head}: {'not tracked' if loop.executions else 'never ran'}"
        return
    yield f"{head}: {'carried' if loop.dependences else 'carried no dependence'}"
    groups = defaultdict(list)
    for each in loop.dependences:
        groups[each.kind, each.written].append(each)
    for (kind, variable), group in list(groups.items())[:_MOST_ROWS]:
        count = sum(each.count for each in group)
        yield f"  - {kind} on {variable}{_where(group, nest)}, {_distances(group)}, {count:,} times"
    if len(groups) > _MOST_ROWS:
        yield f"  - and {len(groups) - _MOST_ROWS} more"
    if loop.unseen and not loop.depth:
        yield f"  not seen into: {few(loop.unseen)}"


def _where(group: Sequence[Dependence], nest: Nest) -> str:
    """The places of the later accesses, and the other names that they use."""
    places = sorted({(each.file != nest.file, each.file, each.line) for each in group if each.line})
    lines = [f"{file}:{line}" if is_far else f"line {line}" for is_far, file, line in places]
    aliases = sorted({f"as {each.variable}" for each in group if each.variable != each.written})
    return f" ({', '.join(filter(None, [few(lines), few(aliases)]))})" if lines or aliases else ""


def _distances(group: Sequence[Dependence]) -> str:
    values = {bin.value for each in group for bin in each.distances}
    known = sorted(filter(None, values))
    if None not in values and len(known) <= 3:
        return f"distance {', '.join(map(str, known))}"
    shortest = min(filter(None, (each.shortest for each in group)), default=None)
    longest = [each.longest or 0 for each in group]
    if shortest is None:
        return "distance unknown"
    return f"distance {shortest} " + (f"to {max(longest)}" if all(longest) else "or more")


def _array(array: Array, nest: Nest) -> tuple[str, ...]:
    strides = (
        f"{nest.loops[each.loop].line}: {_stride(each.bytes, array)}" for each in array.strides
    )
    counts = (f"{each:,}" for each in (array.reads, array.writes, array.footprint))
    return *counts, f"{array.reuse:,.1f}", array.name, array.coalescing or "", "; ".join(strides)


def _stride(bins: Sequence[Bin], array: Array) -> str:
    """In elements, those that a tenth of the steps or more take."""
    total = sum(each.count for each in bins)
    shown = [
        ("other" if each.value is None else f"{each.value / (array.element_bytes or 1):.12g}")
        + (f" ({100 * each.count // total}%)" if each.count < total else "")
        for each in bins
        if each.count * 10 >= total
    ]
    return ", ".join(shown)
