"""Removes the tests whose outcomes follow from the ranges of the counters."""

from collections.abc import Callable

from recognizer.ir.expressions import Counter, Expr, Index, Op, as_poly
from recognizer.ir.integers import margin
from recognizer.ir.nest import Body, Branch, Context, Node, all_roots, map_body, nodes, splice
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import rewrite, walk

IsNonnegative = Callable[[Poly], bool]
"""Tells whether a polynomial is certainly at least zero."""


def tests_in(body: Body) -> list[Expr]:
    tests = [node.test for node, _ in nodes(body) if isinstance(node, Branch)]
    return tests + [n.args[0] for n in walk(*all_roots(body)) if isinstance(n, Op) and n.op == "?:"]


def truth(test: Expr, known: IsNonnegative) -> bool | None:
    """The value of a test, where it is the same for all values of the counters."""
    match test:
        case Op("!", (inner,)):
            return None if (value := truth(inner, known)) is None else not value
        case Op("==" | "!=" as op, (left, right)) if left.type.kind == "integer":
            differs = _is_nonzero(as_poly(left) - as_poly(right), known)
            return None if differs is None else differs == (op == "!=")
        case Index(poly) if poly.atom and not isinstance(poly.atom, Counter):
            return truth(poly.atom, known)
    if (slack := margin(test)) is not None:
        return True if known(slack) else False if known(-slack - 1) else None
    return _is_nonzero(as_poly(test), known) if test.type.kind == "integer" else None


def _is_nonzero(poly: Poly, known: IsNonnegative) -> bool | None:
    if poly == ZERO:
        return False
    return known(poly - 1) or known(-poly - 1) or None


def decided(body: Body, known: IsNonnegative) -> Body:
    def choose(node: Expr) -> Expr:
        match node:
            case Op("?:", (test, then, otherwise)) if (way := truth(test, known)) is not None:
                return then if way else otherwise
        return node

    def branch(node: Node, _: Context) -> Body:
        if isinstance(node, Branch) and (way := truth(node.test, known)) is not None:
            return splice(node.then if way else node.otherwise, branch)
        return (node,)

    return map_body(splice(body, branch), lambda root: rewrite(root, choose))
