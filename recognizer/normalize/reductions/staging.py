"""A sum that goes through several statements on its way out is first stored where it will end up.

    for (k...) s += t;                       if (s > 0) y[i] = s; else y[i] = 0;
    for (k...) s += t; y[i] = s; s = y[i];   if (s > 0) y[i] = s; else y[i] = 0;

That gives the accumulator a plain store, and is kept only if the accumulator then disappears.
"""

from collections.abc import Iterator

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.ir.expressions import Element, Variable
from recognizer.ir.nest import (
    Assign,
    Body,
    Branch,
    Loop,
    Nest,
    Node,
    all_roots,
    assignments,
    has_opaque,
    loops_in,
    replace_run,
)
from recognizer.normalize.reductions.accumulators import forward_accumulators


def stage_sums(nest: Nest) -> Nest:
    for loop, staging in _candidates(nest):
        staged = nest.revised(replace_run(nest.body, (loop,), (loop, *staging)))
        if (forwarded := forward_accumulators(staged)) is not staged:
            return stage_sums(forwarded)
    return nest


def _candidates(nest: Nest) -> Iterator[tuple[Loop, Body]]:
    if has_opaque(nest.body):
        return
    for block in (outer.body for outer in loops_in(nest.body)):
        for at, loop in enumerate(block):
            if not isinstance(loop, Loop):
                continue
            rest = block[at + 1 :]
            summed = dict.fromkeys(each.target for each, _ in assignments(loop.body))
            for total in (s for s in summed if isinstance(s, Variable) and s.type.is_floating):
                if total in loads(*all_roots(rest)) and (element := _destination(rest, total)):
                    yield (
                        loop,
                        (
                            Assign(element, total, loop.span),
                            Assign(total, element, loop.span),
                        ),
                    )


def _destination(rest: Body, total: Variable) -> Element | None:
    """An element that the rest overwrites on every path, and that nothing there reads."""
    memory = AccessSet(rest)
    for storage in memory.written:
        first, *others = memory.by_storage[storage]
        place = first.place
        alike = place.type.is_always(total.type)
        if isinstance(place, Element) and alike and not memory.changes(place.address):
            only_stored = all(each.writes and each.place == place for each in (first, *others))
            if only_stored and any(_always_writes(node, place) for node in rest):
                return place
    return None


def _always_writes(node: Node, place: Element) -> bool:
    if isinstance(node, Branch):
        arms = node.then, node.otherwise
        return all(any(_always_writes(each, place) for each in arm) for arm in arms)
    return isinstance(node, Assign) and node.target == place
