"""A bound such as `a[i].size()` becomes that of the first row, if all the rows are as long."""

from recognizer.analysis.paths import always_evaluated
from recognizer.ir.expressions import Expr, Op, Variable, as_expr
from recognizer.ir.nest import Condition, Loop, Nest, loops_of, map_body, nodes, nonempty
from recognizer.ir.polynomial import ZERO
from recognizer.ir.traversal import counters, substitution
from recognizer.ir.types import INT, LONG


def equalize_row_lengths(nest: Nest) -> Nest:
    for node, context in nodes(nest.body):
        loops = loops_of(context)
        if not isinstance(node, Loop) or loops != context:
            continue
        parts = always_evaluated(node.trips)
        for size in (part for part in parts if isinstance(part, Op) and part.op == "size"):
            match [loop for loop in loops if loop.counter in counters(size)]:
                case [rows] if not counters(*(loop.trips for loop in loops)):
                    first = substitution({rows.counter: ZERO})(size)
                    test = _for_all(rows, Op("==", (size, first), INT))
                    even = Condition(test, "rows differ in length")
                    body = map_body(nest.body, substitution({size: first}))
                    return equalize_row_lengths(nest.revised(body, [*nonempty(loops), even]))
    return nest


def _for_all(loop: Loop, test: Expr) -> Expr:
    row = Variable("recognize_row", LONG, 0)
    return Op("all", (row, as_expr(loop.trips), substitution({loop.counter: row})(test)), INT)
