"""A loop absorbs a neighbour that continues it: a remainder, or a peeled first iteration.

c = a[0] * b[0]; for (k = 1; k < n; k++) c += a[k] * b[k];
c = 0;           for (k = 0; k < n; k++) c += a[k] * b[k];
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from itertools import islice

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.dependence import Dependences
from recognizer.analysis.ranges import nonnegative
from recognizer.ir import nest as ir
from recognizer.ir.arithmetic import add_to, added_terms, terms, total, uncast
from recognizer.ir.expressions import Element, Expr, Literal, Op, as_poly, cast
from recognizer.ir.integers import at_least
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.traversal import Rewriter, counters, rewrite, walk
from recognizer.ir.types import LONG
from recognizer.normalize.loops.shapes import shape, shifted, with_counter


def joined(body: ir.Body) -> tuple[ir.Body, list[ir.Condition]]:
    result: list[ir.Node] = []
    conditions: list[ir.Condition] = []
    for node in body:
        found = None
        match result[-1:], node:
            case [before], ir.Loop():
                found = _join(before, node)
            case [ir.Loop() as loop], ir.Branch():
                found = _join_cases(loop, node)
        if found is None or counters(*found[1]):
            result.append(node)
            continue
        result[-1:] = found[0]
        unproved = (trips for trips in found[1] if not nonnegative(trips))
        conditions += [ir.Condition(at_least(trips), ir.EMPTY) for trips in unproved]
    return tuple(result), conditions


def _join(before: ir.Node, loop: ir.Loop) -> tuple[ir.Body, list[Poly]] | None:
    """The nodes that replace both, and the trip counts that must not be negative for that."""
    count = Poly.of(loop.counter)
    if isinstance(before, ir.Loop):
        onward = with_counter(before.body, before.counter, count + before.trips)
        if shape(onward) == shape(loop.body):
            longer = ir.resized(before, before.trips + loop.trips, ir.without_text(before.body))
            return (longer,), [before.trips, loop.trips]
    earlier = shape(with_counter(loop.body, loop.counter, -ONE))
    if not (found := ir.perfect_nest(before)) or not found[0].target.type.is_floating:
        return None
    start, loops = found
    value = uncast(start.value, start.target.type.precision)
    added = terms(value)
    as_update = replace(start, value=add_to(start.target, added[-1:]))
    if shape(ir.wrap(loops, (as_update,))) != earlier or not _can_be_split(before):
        return None
    if start.target in walk(added[-1][1]):
        return None
    if (others := _without_last_term(value)) is None:
        return None
    rest = replace(start, value=cast(others, start.target.type), text=None)
    longer = ir.resized(loop, loop.trips + 1, shifted(loop, -1))
    return (*(() if rest.value == rest.target else ir.wrap(loops, (rest,))), longer), [loop.trips]


def _join_cases(loop: ir.Loop, branch: ir.Branch) -> tuple[ir.Body, list[Poly]] | None:
    """For `if (r == 1) ... else if (r == 2) ...`, where each case goes on that much further."""
    cases: list[ir.Body] = []
    rest: ir.Body = (branch,)
    counts: set[Poly] = set()
    while rest:
        match rest:
            case (ir.Branch(Op("==", (count, Literal(number))), then, otherwise),) if (
                number == len(cases) + 1 and count.type == LONG
            ):
                cases, rest, counts = [*cases, then], otherwise, counts | {as_poly(count)}
            case _:
                return None
    left, each = counts.pop(), len(_steps(cases[0])) // len(_steps(loop.body))
    for number, case in enumerate(cases, 1):
        onward = [
            with_counter(loop.body, loop.counter, loop.trips + n) for n in range(number * each)
        ]
        if counts or not each or not _interleaves(case, onward, _solved(left - number)):
            return None
    longer = ir.resized(loop, loop.trips + left * each, ir.without_text(loop.body))
    return (longer,), [loop.trips, left, -left + len(cases)]


def _solved(zero: Poly) -> Rewriter:
    """Eliminates one atom of a polynomial that is zero from all addresses."""
    plain = (atom for atom in zero.atoms if zero.coefficient(atom) == ONE)
    values = {atom: Poly.of(atom) - zero for atom in islice(plain, 1)}

    def change(node: Expr) -> Expr:
        if not isinstance(node, Element):
            return node
        return replace(node, address=node.address.map_atoms(lambda atom: values.get(atom, atom)))

    return partial(rewrite, change=change)


def _interleaves(body: ir.Body, iterations: list[ir.Body], simplify: Rewriter) -> bool:
    """Whether the body has just the statements of these iterations, those of each in order."""
    left = _steps(ir.map_body(body, simplify))
    for iteration in iterations:
        at = 0
        for wanted in _steps(ir.map_body(iteration, simplify)):
            if wanted not in left[at:]:
                return False
            del left[at := left.index(wanted, at)]
    return not left


def _steps(body: ir.Body) -> list[Hashable]:
    """The shape of each statement, or of each term that it adds to a sum."""
    steps: list[ir.Node] = []
    for node in body:
        if isinstance(node, ir.Assign) and _is_plain_sum(node):
            steps += (
                replace(node, value=add_to(node.target, [term])) for term in added_terms(node) or ()
            )
        else:
            steps.append(node)
    return [shape((node,)) for node in steps]


def _is_plain_sum(node: ir.Assign) -> bool:
    """Whether it adds terms that do not read its target's array."""
    added = [term for _, term in added_terms(node) or ()]
    return bool(added) and not AccessSet((node,)).changes(*added)


def _without_last_term(value: Expr) -> Expr | None:
    """The other terms keep their parentheses, within which large ones may cancel."""
    match value:
        case Op("+" | "-", (left, right)) if len(terms(right)) == 1:
            return left
    return total([], value.type) if len(terms(value)) == 1 else None


def _can_be_split(start: ir.Node) -> bool:
    """Whether the statement touches each element of its target once, and by that name alone."""
    dependences = Dependences((start,))
    *reads, write = (a for a in dependences.memory.accesses if isinstance(a.node, ir.Assign))
    own = [read for read in reads if read.storage == write.storage]
    simple = not dependences.all and not dependences.condition(write.storage)
    return simple and all(read.place == write.place for read in own)
