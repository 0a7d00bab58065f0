"""A sum that starts itself when its counter is zero has that iteration peeled off.

for (k = 0; k < n; k++) { if (k == 0) c = 0; c += t(k); }
c = 0; c += t(0); for (k = 1; k < n; k++) c += t(k);
"""

from recognizer.analysis.ranges import nonnegative
from recognizer.ir.expressions import Counter, Expr
from recognizer.ir.nest import (
    Body,
    Condition,
    Context,
    Loop,
    Nest,
    Node,
    assignments,
    has_opaque,
    nonempty,
    resized,
    splice,
)
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters, substitution
from recognizer.normalize.loops.decisions import decided, tests_in, truth
from recognizer.normalize.loops.shapes import with_counter


def peel_first_iterations(nest: Nest) -> Nest:
    conditions: list[Condition] = []

    def peel(node: Node, _: Context) -> Body:
        if not isinstance(node, Loop) or counters(node.trips) or not _starts_itself(node):
            return (node,)
        conditions.extend(nonempty([node]))
        later = decided(
            with_counter(node.body, node.counter, Poly.of(node.counter) + 1), nonnegative
        )
        rest = resized(node, node.trips - 1, later)
        return (*decided(with_counter(node.body, node.counter, ZERO), nonnegative), rest)

    return nest.revised(splice(nest.body, peel), conditions)


def _starts_itself(loop: Loop) -> bool:
    if has_opaque(loop.body):
        return False
    sums = all(loop.counter not in counters(each.target) for each, _ in assignments(loop.body))
    return sums and any(_singles_out_the_first(test, loop.counter) for test in tests_in(loop.body))


def _singles_out_the_first(test: Expr, counter: Counter) -> bool:
    cases = (substitution({counter: count})(test) for count in (ZERO, Poly.of(counter) + 1))
    return {truth(case, nonnegative) for case in cases} == {True, False}
