"""A rough count of a nest's operations, to be weighed at run time against threads or transfers."""

from collections import Counter
from collections.abc import Callable
from math import prod

from recognizer.analysis.ranges import highest
from recognizer.analysis.traps import may_trap
from recognizer.ir.expressions import Call, Element, Expr, Op
from recognizer.ir.nest import ENDLESS, Body, loops_of, nodes, roots
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import in_double
from recognizer.ir.traversal import Rewriter, counters, map_poly, walk

_UNKNOWN_TRIPS = 16
_MATH_FUNCTION, _OWN_FUNCTION = 16, 64


def work_of(body: Body, rename: Rewriter = lambda node: node) -> str:
    """A C expression of type double. It evaluates no bound that the guard has not."""
    terms = _terms(body)
    deepest = max(map(len, terms), default=0)
    products = (
        " * ".join([f"{cost}.0", *(in_double(map_poly(size, rename)) for size in sizes)])
        for sizes, cost in terms.items()
        if len(sizes) == deepest
    )
    return " + ".join(products) or "0.0"


def estimated_work(body: Body, size_of: Callable[[Poly], int | None], default: int) -> int:
    """The same as a number. A size that is not known has the default."""

    def value(size: Poly) -> int:
        return default if (known := size_of(size)) is None else max(known, 0)

    return sum(cost * prod(map(value, sizes)) for sizes, cost in _terms(body).items())


def _terms(body: Body) -> Counter[tuple[Poly, ...]]:
    """The operations that are repeated by each product of sizes."""
    terms: Counter[tuple[Poly, ...]] = Counter()
    for node, context in nodes(body):
        cost, sizes, loops = sum(map(_cost, walk(*roots(node)))), [], loops_of(context)
        for depth, loop in enumerate(loops):
            most = highest(loop.trips, loops[:depth])
            is_certain = context[: depth + 1] == loops[: depth + 1]
            known = most and not counters(most) and (is_certain or not may_trap(most))
            if most is None or most == ENDLESS or not known:
                cost *= _UNKNOWN_TRIPS
            elif most.constant is not None:
                cost *= max(most.constant, 0)
            else:
                sizes.append(most)
        terms[tuple(sizes)] += cost
    return +terms


def _cost(node: Expr) -> int:
    if isinstance(node, Call):
        return _OWN_FUNCTION if node.callee is not None else _MATH_FUNCTION
    return isinstance(node, Element) or (isinstance(node, Op) and node.op != "cast")
