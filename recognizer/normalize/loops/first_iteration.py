"""A sum that starts itself when its counter is zero has that iteration peeled off.

for (k = 0; k < n; k++) { if (k == 0) c = 0; c += t(k); }
c = 0; c += t(0); for (k = 1; k < n; k++) c += t(k);
"""

from recognizer.analysis.ranges import nonnegative
from recognizer.ir import nest as ir
from recognizer.ir.expressions import Counter, Expr
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters, substitution
from recognizer.normalize.loops.decisions import decided, tests_in, truth
from recognizer.normalize.loops.shapes import shifted, with_counter


def peel_first_iterations(nest: ir.Nest) -> ir.Nest:
    conditions: list[ir.Condition] = []

    def peel(node: ir.Node, _: ir.Context) -> ir.Body:
        if not isinstance(node, ir.Loop) or counters(node.trips) or not _starts_itself(node):
            return (node,)
        conditions.extend(ir.nonempty([node]))
        rest = ir.resized(node, node.trips - 1, decided(shifted(node, 1), nonnegative))
        return (*decided(with_counter(node.body, node.counter, ZERO), nonnegative), rest)

    return nest.revised(ir.splice(nest.body, peel), conditions)


def _starts_itself(loop: ir.Loop) -> bool:
    if ir.has_opaque(loop.body):
        return False
    sums = all(loop.counter not in counters(each.target) for each, _ in ir.assignments(loop.body))
    return sums and any(_singles_out_the_first(test, loop.counter) for test in tests_in(loop.body))


def _singles_out_the_first(test: Expr, counter: Counter) -> bool:
    cases = (substitution({counter: count})(test) for count in (ZERO, Poly.of(counter) + 1))
    return {truth(case, nonnegative) for case in cases} == {True, False}
