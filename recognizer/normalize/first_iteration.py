"""A sum that starts itself when its counter is zero has that iteration peeled off.

for (k = 0; k < n; k++) { if (k == 0) c = 0; c += t(k); }
c = 0; c += t(0); for (k = 1; k < n; k++) c += t(k);
"""

from dataclasses import replace

from recognizer.analysis.ranges import nonnegative
from recognizer.ir.arithmetic import without_zeros
from recognizer.ir.expressions import Counter, Expr, Index, Op, as_poly
from recognizer.ir.integers import margin
from recognizer.ir.nest import (
    Body,
    Branch,
    Condition,
    Context,
    Loop,
    Nest,
    Node,
    Opaque,
    all_roots,
    assignments,
    map_body,
    nodes,
    nonempty,
    splice,
)
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters, rewrite, substitution, walk
from recognizer.normalize.shapes import moved


def peel_first_iterations(nest: Nest) -> Nest:
    conditions: list[Condition] = []

    def peel(node: Node, _: Context) -> Body:
        if not isinstance(node, Loop) or counters(node.trips) or not _starts_itself(node):
            return (node,)
        conditions.extend(nonempty([node]))
        later = _decided(moved(node.body, node.counter, Poly.of(node.counter) + 1))
        rest = replace(node, trips=node.trips - 1, body=later, header=None)
        return (*_decided(moved(node.body, node.counter, ZERO)), rest)

    return nest.revised(splice(nest.body, peel), conditions)


def _starts_itself(loop: Loop) -> bool:
    tests = [node.test for node, _ in nodes(loop.body) if isinstance(node, Branch)]
    tests += [n.args[0] for n in walk(*all_roots(loop.body)) if isinstance(n, Op) and n.op == "?:"]
    if any(isinstance(node, Opaque) for node, _ in nodes(loop.body)):
        return False
    sums = all(loop.counter not in counters(each.target) for each, _ in assignments(loop.body))
    return sums and any(_singles_out_the_first(test, loop.counter) for test in tests)


def _singles_out_the_first(test: Expr, counter: Counter) -> bool:
    first, later = (_truth(substitution({counter: t})(test)) for t in (ZERO, Poly.of(counter) + 1))
    return {first, later} == {True, False}


def _truth(test: Expr) -> bool | None:
    """The value of a test, where it is the same for all values of the counters."""
    match test:
        case Op("!", (inner,)):
            return None if (truth := _truth(inner)) is None else not truth
        case Op("==" | "!=" as op, (left, right)) if left.type.kind == "integer":
            differs = _is_nonzero(as_poly(left) - as_poly(right))
            return None if differs is None else differs == (op == "!=")
        case Index(poly) if poly.atom and not isinstance(poly.atom, Counter):
            return _truth(poly.atom)
    if (slack := margin(test)) is not None:
        return True if nonnegative(slack) else False if nonnegative(-slack - 1) else None
    return _is_nonzero(as_poly(test)) if test.type.kind == "integer" else None


def _is_nonzero(poly: Poly) -> bool | None:
    if poly == ZERO:
        return False
    return nonnegative(poly - 1) or nonnegative(-poly - 1) or None


def _decided(body: Body) -> Body:
    def choose(node: Expr) -> Expr:
        match node:
            case Op("?:", (test, then, otherwise)) if (truth := _truth(test)) is not None:
                return then if truth else otherwise
        return node

    def branch(node: Node, _: Context) -> Body:
        if isinstance(node, Branch) and (truth := _truth(node.test)) is not None:
            return splice(node.then if truth else node.otherwise, branch)
        return (node,)

    return map_body(splice(body, branch), lambda root: without_zeros(rewrite(root, choose)))
