"""Bounds that are read from an array of `size_t` are tested all at once, before the nest.

    for (i = 0; i < n; i++) for (p = start[i]; p < start[i + 1]; p++) ...

The normal form takes them as signed, which is right unless one is 2^63 or more.
"""

from recognizer.analysis.accesses import AccessSet
from recognizer.ir.expressions import Call, Element, Expr, as_expr
from recognizer.ir.integers import is_positive, margin
from recognizer.ir.nest import EMPTY, Body, Context, Loop, Nest, Node, Require, splice
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters
from recognizer.ir.types import INT, SIZE, pointer_to
from recognizer.normalize.induction.values import WRAPS


def check_loaded_bounds(nest: Nest) -> Nest:
    hoisted: list[Node] = []

    def hoist(node: Node, context: Context) -> Body:
        match node, context:
            case Require(test, reason, span, is_conditional=False), (Loop() as loop,) if (
                reason == WRAPS
            ):
                if fits := _all_fit((margin(test) or ZERO).atom, loop, nest):
                    hoisted.append(Require(is_positive(loop.trips), EMPTY, span))
                    hoisted.append(Require(fits, WRAPS, span))
                    return ()
        return (node,)

    body = splice(nest.body, hoist)
    return nest.revised((*body, *hoisted)) if hoisted else nest


def _all_fit(bound: Expr | None, loop: Loop, nest: Nest) -> Expr | None:
    if not isinstance(bound, Element) or bound.type != SIZE:
        return None
    stride, first = bound.address.divide(Poly.of(loop.counter))
    if stride.constant != 1 or counters(first) or AccessSet(nest.body).changes(bound, loop.trips):
        return None
    args = as_expr(first, pointer_to(bound.type)), as_expr(loop.trips)
    return Call("recognize_sizes_fit", args, INT, pure=True)
