"""A loop with array reductions, as one with a thread for each column of the totals.

for (column = 0; column < columns; column++) {    in parallel
    for (all iterations) add to this column's totals
    for (row = column; row < rows; row += columns) the rest of that iteration
}
"""

from dataclasses import replace
from math import prod

from recognizer.ir.expressions import Counter, Expr, Op, Variable, as_expr
from recognizer.ir.nest import Assign, Body, Loop, Node, Portion, map_body, splice, without_text
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.traversal import substitution
from recognizer.ir.types import LONG
from recognizer.transform.codegen.rearranged import Rearranged, Surroundings
from recognizer.transform.legality.schemes import Columns

_COLUMN, _ROW = Counter(-2), Counter(-3)


def in_columns(scheme: Columns, around: Surroundings) -> Rearranged:
    parallel, column = around.parallel, scheme.column

    def one_iteration(node: Node) -> Body:
        return node.body if isinstance(node, Loop) and node.counter == column.counter else (node,)

    sums = splice(scheme.sums, lambda node, _: one_iteration(node))
    sums = map_body(sums, substitution({column.counter: _COLUMN}))
    indices = [around.variable(f"own {each.name}") for each in scheme.rows]
    body = (*sums, _rest(scheme, indices)) if indices else sums
    every = Loop(_COLUMN, column.trips, without_text(body), parallel.loop.span, "column")
    return Rearranged(replace(around.loop(every, indices), uses=parallel.uses, staged=()))


def _rest(scheme: Columns, indices: list[Variable]) -> Loop:
    """One loop for all the rows, whose counter has each of their `indices` as a digit."""
    span, left = scheme.rows[0].span, list[Expr]([_ROW])
    starts = []
    for loop, index in reversed(list(zip(scheme.rows, indices, strict=True))):
        operands = left[-1], as_expr(loop.trips)
        starts.append(Assign(index, Op("%", operands, LONG), span))
        left.append(Op("/", operands, LONG))
    digits = substitution({x.counter: i for x, i in zip(scheme.rows, indices, strict=True)})
    count = prod((each.trips for each in scheme.rows), start=ONE)
    portion = Portion(Poly.of(_COLUMN), count, scheme.column.trips, _COLUMN)
    body = (*starts, *map_body(scheme.rows[-1].body, digits))
    return Loop(_ROW, count, body, span, "row", portion=portion)
