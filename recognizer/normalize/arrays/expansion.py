"""A scratch array or scalar that each iteration fills anew with sums gets a copy for each one.

    for (i...) { for (j...) { t[j] = 0; for (k...) t[j] += a[i][k] * b[k][j]; } ... t[j] ... }
    for (i...) { for (j...) { e[i][j] = 0; for (k...) e[i][j] += ...; } ... e[i][j] ... }

The iterations then no longer depend on each other. The output holds only a panel of the copies.
"""

from dataclasses import replace
from itertools import takewhile

from recognizer.analysis.accesses import Access, AccessSet, Storage, loads
from recognizer.analysis.dependence import Dependences, accumulates
from recognizer.analysis.ranges import highest, is_rectangular
from recognizer.ir import nest as ir
from recognizer.ir.arithmetic import added_terms
from recognizer.ir.expressions import Element, Expr, Variable
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import describe_array
from recognizer.ir.traversal import counters
from recognizer.ir.types import pointer_to
from recognizer.normalize.reductions.accumulators import is_wide_product
from recognizer.normalize.reductions.sums import corresponding_loops


def expand_scratch(nest: ir.Nest) -> ir.Nest:
    # A guard allocates only one array, so a padded nest gets no second.
    if len(nest.body) > 1 or ir.has_opaque(nest.body) or nest.padding:
        return nest
    memory = AccessSet(nest.body)
    return next(filter(None, (_expanded(nest, each, memory) for each in memory.written)), nest)


def _expanded(nest: ir.Nest, storage: Storage, memory: AccessSet) -> ir.Nest | None:
    start, *_ = uses = memory.by_storage[storage]
    if not start.place.type.is_floating or not start.writes:
        return None
    moving = counters(*(use.place for use in uses))
    shared = takewhile(lambda loop: all(loop in use.loops for use in uses), start.loops)
    outer = tuple(takewhile(lambda loop: loop.counter not in moving, shared))
    own = start.loops[len(outer) :]
    is_triangle = storage.is_scalar and not own and _is_triangle(outer)
    regular = start.context == start.loops and (is_triangle or is_rectangular(start.loops))
    if not (outer and regular and start.row is None):
        return None
    if not storage.is_scalar and any(memory.strides(use) is None for use in uses):
        return None
    if not any(_reuses_a_factor(use, outer[0]) for use in uses):
        return None
    if not own and not (storage.is_scalar and _is_worth_expanding(nest, uses, outer)):
        return None
    dependences = Dependences(nest.body)
    first, *others = dependences.memory.by_storage[storage]
    deeper = range(len(outer), len(first.loops))
    if any(
        dependences.meet(use, first, depth, ordered=True)
        for use in (first, *others)
        for depth in deeper
        if use.loops[: depth + 1] == first.loops[: depth + 1]
    ):
        return None

    element = start.place.type
    array = Variable("recognize_panel", pointer_to(element), 0)
    copies: dict[ir.Node, dict[Expr, Expr | Poly]] = {}
    for use in uses:
        pairs = corresponding_loops(use.place, use.loops[len(outer) :], start.place, own)
        if pairs is None or any(mine.trips != theirs.trips for mine, theirs in pairs):
            return None
        offset = _linearized((*outer, *(mine for mine, _ in pairs)))
        copies.setdefault(use.node, {})[use.place] = Element(offset + array, element)
    holder, last = outer[-1], copies[start.node][start.place]
    assert isinstance(last, Element)
    kept = ir.without_text(ir.wrap(own, (ir.Assign(start.place, last, start.node.span),)))

    variable = ir.variable_of(start.place)
    is_seen_later = variable in nest.live if storage.is_scalar else variable not in nest.scratch

    if is_triangle and is_seen_later:
        return None

    def change(node: ir.Node, _: ir.Context) -> ir.Body:
        if node is holder and is_seen_later:
            return (replace(holder, body=holder.body + kept),)
        return (ir.substituted(node, copies[node]) if node in copies else node,)

    width = _linearized((*outer, *own)).coefficient(outer[0].counter)
    expansion = ir.Expansion(describe_array(start.base), array, width)
    revised = nest.revised(ir.splice(nest.body, change), dependences.condition(start.storage))
    return replace(revised, expansion=expansion)


def _reuses_a_factor(use: Access, loop: ir.Loop) -> bool:
    """Whether it sums products of which one factor is the same for every iteration of the loop."""
    if not isinstance(use.node, ir.Assign) or not accumulates(use):
        return False
    factors = [place for place in loads(use.node.value) if place != use.place and counters(place)]
    return {loop.counter in counters(factor) for factor in factors} == {True, False}


def _is_worth_expanding(nest: ir.Nest, uses: list[Access], outer: tuple[ir.Loop, ...]) -> bool:
    """Whether a scalar's copies would be the result of a product, or feed a second one."""
    deeper = (use for use in uses if len(use.loops) > len(outer) and not accumulates(use))
    feeds = any(isinstance(use.node, ir.Assign) and added_terms(use.node) for use in deeper)
    reused = all(any(_reuses_a_factor(use, loop) for use in uses) for loop in outer)
    is_one_type = len(nest.floating_types) == 1 or is_wide_product(nest.body, uses[0].place)
    return is_one_type and reused and (feeds or len(outer) > 1 or any(map(_sums_a_row, uses)))


def _sums_a_row(use: Access) -> bool:
    """Whether it sums along each row of a matrix, in two rectangular loops and under no test.

    The rows of a table are better left to a dot product each, which needs no packing.
    """
    if len(use.loops) != 2 or use.context != use.loops or not is_rectangular(use.loops):
        return False
    both = {loop.counter for loop in use.loops}
    read = (each for each in loads(*ir.roots(use.node)) if isinstance(each, Element))
    matrices = (each for each in read if counters(each) == both)
    outer = use.loops[0].counter
    return accumulates(use) and any(outer not in counters(m.address.base or m) for m in matrices)


def _is_triangle(loops: tuple[ir.Loop, ...]) -> bool:
    if len(loops) != 2 or is_rectangular(loops):
        return False
    slope = loops[1].trips.coefficient(loops[0].counter).constant
    return slope in (1, -1) and highest(loops[1].trips, loops[:1]) is not None


def _linearized(loops: tuple[ir.Loop, ...]) -> Poly:
    """The place of an iteration in an array that has a dimension for each loop."""
    offset = ZERO
    for depth, loop in enumerate(loops):
        offset = offset * (highest(loop.trips, loops[:depth]) or loop.trips) + loop.counter
    return offset
