"""Comparing parts of a nest, and checking that a reordering of its iterations is harmless."""

from collections.abc import Collection, Hashable
from dataclasses import replace

from recognizer.analysis.accesses import loads
from recognizer.analysis.dependence import Dependences
from recognizer.ir.arithmetic import added_terms, uncast
from recognizer.ir.expressions import Counter, Element, Expr, Literal, Op
from recognizer.ir.frozen import memoized
from recognizer.ir.nest import Assign, Body, Condition, Loop, map_body, without_text
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import substitution
from recognizer.normalize.prepare.zeros import is_cleared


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
                does: Hashable = _canonical(value)
                if (added := added_terms(node)) is not None:
                    does = tuple(
                        (s, _canonical(uncast(t, target.type.precision))) for s, t in added
                    )
                parts.append((target, does, node.precision, node.unless_zero, node.distributed))
            case _:
                parts.append(node)
    return tuple(parts)


@memoized
def _canonical(value: Expr) -> Expr:
    """With one spelling for zero, and one order for the operands of each real `+` and `*`."""
    if not isinstance(value, Op) or value.type.kind != "real":
        return value
    if is_cleared(value):
        return Literal(0, value.type)
    args = tuple(map(_canonical, value.args))
    return replace(value, args=tuple(sorted(args, key=_arrays)) if value.op in ("+", "*") else args)


def _arrays(value: Expr) -> list[str]:
    places = loads(value) if value.type.is_floating else ()
    return [
        repr(p.address.base if isinstance(p, Element) else p) for p in places if p.type.is_floating
    ]


def in_any_order(body: Body, counters: Collection[Expr]) -> list[Condition] | None:
    """The conditions under which these loops' iterations interact only by adding to one sum."""
    dependences = Dependences(body)
    for each in dependences.all:
        if each.carrier and each.carrier.counter in counters and not each.commutes:
            return None
    return dependences.conditions()
