"""Comparing parts of a nest, and checking that a reordering of its iterations is harmless."""

from collections.abc import Collection, Hashable

from recognizer.analysis.dependence import Dependences
from recognizer.ir.arithmetic import added_terms, uncast
from recognizer.ir.expressions import Counter, Expr
from recognizer.ir.nest import Assign, Body, Condition, Loop, map_body, without_text
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import substitution


def with_counter(body: Body, counter: Counter, value: Poly) -> Body:
    """The body with another value in place of a counter."""
    return map_body(without_text(body), substitution({counter: value}))


def shifted(loop: Loop, by: Poly | int) -> Body:
    """The loop's body as it is so many iterations later."""
    return with_counter(loop.body, loop.counter, Poly.of(loop.counter) + by)


def shape(body: Body, depth: int = 1) -> Hashable:
    """A key that is equal for two bodies that do the same, whatever their counters' numbers."""
    parts: list[Hashable] = []
    for node in body:
        match node:
            case Loop(counter, trips, inside):
                renamed = with_counter(inside, counter, Poly.of(Counter(-depth)))
                parts.append((trips, shape(renamed, depth + 1)))
            case Assign(target, value):
                does: Hashable = value
                if (added := added_terms(node)) is not None:
                    does = tuple((s, uncast(t, target.type.precision)) for s, t in added)
                parts.append((target, does, node.precision, node.unless_zero, node.distributed))
            case _:
                parts.append(node)
    return tuple(parts)


def in_any_order(body: Body, counters: Collection[Expr]) -> list[Condition] | None:
    """The conditions under which these loops' iterations interact only by adding to one sum."""
    dependences = Dependences(body)
    for each in dependences.all:
        if each.carrier and each.carrier.counter in counters and not each.commutes:
            return None
    return dependences.conditions()
