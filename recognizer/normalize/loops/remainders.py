"""A loop absorbs a neighbour that continues it: a remainder loop, or a peeled first iteration.

c = a[0] * b[0]; for (k = 1; k < n; k++) c += a[k] * b[k];
c = 0;           for (k = 0; k < n; k++) c += a[k] * b[k];
"""

from dataclasses import replace

from recognizer.analysis.dependence import Dependences
from recognizer.analysis.ranges import nonnegative
from recognizer.ir import nest as ir
from recognizer.ir.arithmetic import add_to, terms, total, uncast
from recognizer.ir.expressions import Expr, Op, cast
from recognizer.ir.integers import at_least
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.traversal import counters, walk
from recognizer.normalize.loops.shapes import shape, shifted, with_counter


def joined(body: ir.Body) -> tuple[ir.Body, list[ir.Condition]]:
    result: list[ir.Node] = []
    conditions: list[ir.Condition] = []
    for node in body:
        found = _join(result[-1], node) if result and isinstance(node, ir.Loop) else None
        if found is None or counters(*found[1]):
            result.append(node)
            continue
        result[-1:] = found[0]
        unproved = (trips for trips in found[1] if not nonnegative(trips))
        conditions += [ir.Condition(at_least(trips), ir.EMPTY) for trips in unproved]
    return tuple(result), conditions


def _join(before: ir.Node, loop: ir.Loop) -> tuple[ir.Body, list[Poly]] | None:
    """The nodes that replace both, and the trip counts that must not be negative for that."""
    count = Poly.of(loop.counter)
    if isinstance(before, ir.Loop):
        onward = with_counter(before.body, before.counter, count + before.trips)
        if shape(onward) == shape(loop.body):
            longer = ir.resized(before, before.trips + loop.trips, ir.without_text(before.body))
            return (longer,), [before.trips, loop.trips]
    earlier = shape(with_counter(loop.body, loop.counter, -ONE))
    if not (found := ir.perfect_nest(before)) or not found[0].target.type.is_floating:
        return None
    start, loops = found
    value = uncast(start.value, start.target.type.precision)
    added = terms(value)
    as_update = replace(start, value=add_to(start.target, added[-1:]))
    if shape(ir.wrap(loops, (as_update,))) != earlier or not _can_be_split(before):
        return None
    if start.target in walk(added[-1][1]):
        return None
    if (others := _without_last_term(value)) is None:
        return None
    rest = replace(start, value=cast(others, start.target.type), text=None)
    longer = ir.resized(loop, loop.trips + 1, shifted(loop, -1))
    return (*(() if rest.value == rest.target else ir.wrap(loops, (rest,))), longer), [loop.trips]


def _without_last_term(value: Expr) -> Expr | None:
    """The other terms keep their parentheses, within which large ones may cancel."""
    match value:
        case Op("+" | "-", (left, right)) if len(terms(right)) == 1:
            return left
    return total([], value.type) if len(terms(value)) == 1 else None


def _can_be_split(start: ir.Node) -> bool:
    """Whether the statement touches each element of its target once, and by that name alone."""
    dependences = Dependences((start,))
    *reads, write = (a for a in dependences.memory.accesses if isinstance(a.node, ir.Assign))
    own = [read for read in reads if read.storage == write.storage]
    simple = not dependences.all and not dependences.condition(write.storage)
    return simple and all(read.place == write.place for read in own)
