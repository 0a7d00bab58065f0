"""A sum that goes through several statements on its way out is first stored where it will end up.

    for (k...) s += t;                       if (s > 0) y[i] = s; else y[i] = 0;
    for (k...) s += t; y[i] = s; s = y[i];   if (s > 0) y[i] = s; else y[i] = 0;

That gives the accumulator a plain store, and is kept only if the accumulator then disappears.
"""

from collections.abc import Iterator

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.ir import nest as ir
from recognizer.ir.expressions import Element, Variable
from recognizer.normalize.reductions.accumulators import forward_accumulators


def stage_sums(nest: ir.Nest) -> ir.Nest:
    for loop, staging in _candidates(nest):
        staged = nest.revised(ir.replace_run(nest.body, (loop,), (loop, *staging)))
        if (forwarded := forward_accumulators(staged)) is not staged:
            return stage_sums(forwarded)
    return nest


def _candidates(nest: ir.Nest) -> Iterator[tuple[ir.Loop, ir.Body]]:
    if ir.has_opaque(nest.body):
        return
    for block in (outer.body for outer in ir.loops_in(nest.body)):
        for at, loop in enumerate(block):
            if not isinstance(loop, ir.Loop):
                continue
            rest = block[at + 1 :]
            summed = dict.fromkeys(each.target for each, _ in ir.assignments(loop.body))
            for total in (s for s in summed if isinstance(s, Variable) and s.type.is_floating):
                if total in loads(*ir.all_roots(rest)) and (element := _destination(rest, total)):
                    store = ir.Assign(element, total, loop.span)
                    yield loop, (store, ir.Assign(total, element, loop.span))


def _destination(rest: ir.Body, total: Variable) -> Element | None:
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


def _always_writes(node: ir.Node, place: Element) -> bool:
    if isinstance(node, ir.Branch):
        arms = node.then, node.otherwise
        return all(any(_always_writes(each, place) for each in arm) for arm in arms)
    return isinstance(node, ir.Assign) and node.target == place
