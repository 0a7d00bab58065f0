"""Copies of a statement for neighbouring elements become one, in a loop that is that much longer.

for (t = 0; t < q; t++) { s += x[2*t] * y[2*t]; s += x[2*t+1] * y[2*t+1]; }
for (t = 0; t < 2*q; t++) s += x[t] * y[t];
"""

from dataclasses import replace

from recognizer.ir import nest as ir
from recognizer.ir.expressions import Counter, Element, Expr, Index, as_expr
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import counters, map_children, map_poly
from recognizer.normalize.loops.shapes import shape, with_counter

_MOST_COPIES = 32


class _NotAMultiple(Exception):
    """The body uses the counter other than in a multiple of the number of copies."""


def rerolled(loop: ir.Loop) -> ir.Loop | None:
    """The loop with one copy in its body. Its iterations may now come in another order."""
    if not all(isinstance(node, ir.Assign | ir.Loop) for node, _ in ir.nodes(loop.body)):
        return None
    count = len(list(ir.assignments(loop.body)))
    for copies in range(min(count, _MOST_COPIES), 1, -1):
        try:
            body = _in_steps_of(copies, loop) if count % copies == 0 else None
        except _NotAMultiple:
            continue
        if body and (first := _first_copy(body, loop.counter, copies)):
            return ir.resized(loop, loop.trips * copies, first)
    return None


def _in_steps_of(copies: int, loop: ir.Loop) -> ir.Body:
    """The body in terms of a counter that goes up by `copies`."""

    def shrink(poly: Poly) -> Poly:
        slope, rest = map_poly(poly, visit).divide(Poly.of(loop.counter))
        if loop.counter in counters(slope) or any(scale % copies for _, scale in slope.terms):
            raise _NotAMultiple
        return slope.divide(Poly.of(copies))[0] * loop.counter + rest

    def visit(node: Expr) -> Expr:
        match node:
            case Element(address):
                return replace(node, address=shrink(address))
            case Index(poly):
                return as_expr(shrink(poly), node.type)
        return map_children(node, checked)

    def checked(node: Expr) -> Expr:
        if node == loop.counter:
            raise _NotAMultiple
        return visit(node)

    if any(loop.counter in counters(each.trips) for each in ir.loops_in(loop.body)):
        raise _NotAMultiple
    return ir.map_body(ir.without_text(loop.body), visit)


def _first_copy(body: ir.Body, counter: Counter, copies: int) -> ir.Body | None:
    """The statements of which all the others are shifted copies, in the same arrangement."""
    alone = {node: ir.wrap(ir.loops_of(context), (node,)) for node, context in ir.assignments(body)}
    shapes = {node: shape(each) for node, each in alone.items()}
    members: list[list[ir.Node]] = [[] for _ in range(copies)]
    left = list(alone)
    for node in alone:
        if node not in left:
            continue
        group: list[ir.Assign] = []
        for shift in range(copies):
            wanted = shape(with_counter(alone[node], counter, Poly.of(counter) + shift))
            group += [other for other in left if shapes[other] == wanted and other not in group][:1]
        if len(group) == copies:
            left = [other for other in left if other not in group]
            for member, copy in zip(members, group, strict=True):
                member.append(copy)
    first, *others = (ir.keep(body, member.__contains__) for member in members)
    alike = (
        shape(other) == shape(with_counter(first, counter, Poly.of(counter) + shift))
        for shift, other in enumerate(others, 1)
    )
    return first if not left and all(alike) else None
