"""A rough count of a nest's operations, to be weighed at run time against threads or transfers."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import prod

from recognizer.analysis.ranges import highest
from recognizer.analysis.sweeps import row_start
from recognizer.analysis.traps import may_trap
from recognizer.frontend.flags import is_fast_math
from recognizer.ir.expressions import Call, Element, Expr, Op
from recognizer.ir.nest import ENDLESS, Assign, Body, Loop, loops_in, loops_of, nodes, roots
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import in_double
from recognizer.ir.scans import Count
from recognizer.ir.traversal import Rewriter, counters, map_poly, substitute, walk

UNKNOWN_TRIPS = 16
_MATH_FUNCTION, _OWN_FUNCTION = 16, 64
_VECTOR_BITS, _WORD_BITS = 128, 32


def work_of(body: Body, rename: Rewriter = lambda node: node, by_entries: bool = False) -> str:
    """A C expression of type double. It evaluates no bound that the guard has not.

    With `by_entries` it loads the first and the last start of compressed rows too.
    """
    terms = _terms(body, by_entries)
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


def lanes(body: Body, flags: Sequence[str]) -> int:
    """How many operations take the time of one, as a compiler vectorizes the innermost loops."""
    innermost = [each for each in loops_in(body) if not loops_in(each.body)]
    if not all(_is_vectorizable(each, is_fast_math(flags)) for each in innermost):
        return 1
    parts = walk(*(root for loop in innermost for node in loop.body for root in roots(node)))
    bits = (each.type.bits for each in parts if isinstance(each, Element) or each.type.is_floating)
    widest = max(filter(None, bits), default=_VECTOR_BITS)
    return max((_VECTOR_BITS if vectorizes(flags) else _WORD_BITS) // widest, 1)


def vectorizes(flags: Sequence[str]) -> bool:
    """A build whose level is not given is taken to, which errs towards the original."""
    level = next((each for each in reversed(flags) if each.startswith("-O")), "-O3")
    return level in ("-O3", "-Ofast") or "-ftree-vectorize" in flags


def _is_vectorizable(loop: Loop, reorders_sums: bool) -> bool:
    """Whether it is plain arithmetic on adjacent elements."""
    for node in loop.body:
        if not isinstance(node, Assign):
            return False
        is_sum = node.target in walk(node.value) and loop.counter not in counters(node.target)
        if is_sum and node.target.type.is_floating and not reorders_sums:
            return False
        for each in walk(*roots(node)):
            if isinstance(each, Call) or (isinstance(each, Op) and each.op in ("/", "%")):
                return False
            if isinstance(each, Element) and not _is_sequential(each, loop):
                return False
    return True


def _is_sequential(element: Element, loop: Loop) -> bool:
    stride = element.address.divide(Poly.of(loop.counter))[0].constant
    return stride in (1, -1) or loop.counter not in counters(element)


def _terms(body: Body, by_entries: bool = False) -> Counter[tuple[Poly, ...]]:
    """The operations that are repeated by each product of sizes."""
    terms: Counter[tuple[Poly, ...]] = Counter()
    for node, context in nodes(body):
        cost, sizes, loops = sum(map(_cost, walk(*roots(node)))), list[Poly](), loops_of(context)
        divided = {each.portion.of for each in loops if each.portion}
        for depth, loop in ((at, x) for at, x in enumerate(loops) if x.counter not in divided):
            own = loop.portion
            most = highest(own.end - own.first if own and not own.of else loop.trips, loops[:depth])
            is_certain = context[: depth + 1] == loops[: depth + 1]
            known = most and not counters(most) and (is_certain or not may_trap(most))
            if (
                by_entries
                and depth == 1
                and is_certain
                and sizes
                and (entries := _entries(*loops[:2]))
            ):
                sizes[0] = entries
            elif most is None or most == ENDLESS or not known:
                cost *= UNKNOWN_TRIPS
            elif most.constant is not None:
                cost *= max(most.constant, 0)
            else:
                sizes.append(most)
        terms[tuple(sizes)] += cost
    return +terms


def _entries(rows: Loop, inner: Loop) -> Poly | None:
    """All the trips of an inner loop that runs from `start[i]` to `start[i + 1]`."""
    if (start := row_start(*(Count(each.counter, each.trips) for each in (rows, inner)))) is None:
        return None
    first, end = (substitute(Poly.of(start), {rows.counter: at}) for at in (ZERO, rows.trips))
    return end - first


def _cost(node: Expr) -> int:
    if isinstance(node, Call):
        return _OWN_FUNCTION if node.callee is not None else _MATH_FUNCTION
    return isinstance(node, Element) or (isinstance(node, Op) and node.op != "cast")
