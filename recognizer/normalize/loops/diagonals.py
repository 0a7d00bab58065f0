"""A loop whose body compares its counter with an outer one is split where the answer changes.

for (j = 0; j <= i; j++) { ...; if (j == i) f(); else g(); }
for (j = 0; j < i; j++) { ...; g(); }   j = i; ...; f();
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.ranges import never_negative
from recognizer.ir.expressions import Expr, Op, as_poly
from recognizer.ir.integers import margin
from recognizer.ir.nest import (
    Body,
    Context,
    Loop,
    Nest,
    Node,
    has_opaque,
    loops_of,
    nodes,
    picks_one,
    splice,
)
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.traversal import counters, walk
from recognizer.normalize.loops.decisions import decided, tests_in
from recognizer.normalize.loops.shapes import with_counter

_MOST_NODES = 60


def split_at_diagonals(nest: Nest) -> Nest:
    if len(list(nodes(nest.body))) > _MOST_NODES or has_opaque(nest.body):
        return nest
    memory = AccessSet(nest.body)

    def split(node: Node, context: Context) -> Body:
        around = loops_of(context)
        if isinstance(node, Loop) and not picks_one(node):
            for points in (e for test in tests_in(node.body) for e in _split_points(test, node)):
                ends = (ZERO, *points, node.trips)
                ordered = all(never_negative(b - a, around) for a, b in pairwise(ends))
                if ordered and not memory.changes(*points):
                    return _pieces(node, ends, around)
        return (node,)

    return nest.revised(splice(nest.body, split))


def _split_points(test: Expr, loop: Loop) -> Iterator[tuple[Poly, ...]]:
    """The counts at which a comparison with outer counters changes its answer."""
    counter = loop.counter
    for part in walk(test):
        equality = isinstance(part, Op) and part.op in ("==", "!=")
        if isinstance(part, Op) and equality and part.args[0].type.kind == "integer":
            gap: Poly | None = as_poly(part.args[0]) - as_poly(part.args[1])
        else:
            gap = margin(part)
        slope, rest = (gap or ZERO).divide(Poly.of(counter))
        used = counters(rest, loop.trips)
        if slope.constant in (1, -1) and used and all(each.loop < counter.loop for each in used):
            at = rest * -slope
            yield (at, at + 1) if equality else (at + (slope.constant < 0),)


def _pieces(loop: Loop, ends: tuple[Poly, ...], around: tuple[Loop, ...]) -> Body:
    pieces: list[Node] = []
    for first, end in pairwise(ends):
        if end - first == ONE:
            body = with_counter(loop.body, loop.counter, first)
            pieces += decided(body, partial(never_negative, loops=around))
        elif end != first:
            piece = replace(loop, trips=end - first, header=None)
            body = with_counter(loop.body, loop.counter, first + loop.counter)
            body = decided(body, partial(never_negative, loops=(*around, piece)))
            pieces.append(replace(piece, body=body))
    return tuple(pieces)
