"""The least and greatest values of polynomials over the iterations of counted loops."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import permutations
from math import prod

from recognizer.ir.expressions import (
    COMPARISONS,
    Counter,
    Expr,
    Extent,
    Literal,
    Op,
    as_poly,
    is_property,
)
from recognizer.ir.frozen import memoized
from recognizer.ir.integers import least_of, margin
from recognizer.ir.nest import Body, Condition, Loop, loops_of, nodes, nonempty
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters, fixed_value, substitute
from recognizer.ir.types import LONG


def highest(poly: Poly, loops: Sequence[Loop], positive: Sequence[Poly] = ()) -> Poly | None:
    """A bound that no iteration exceeds, free of these loops' counters."""
    if not counters(poly):
        return poly
    trimmed, shifts, _ = _trimmed(tuple(loops))
    return _highest(substitute(poly, shifts) if shifts else poly, trimmed, positive)


def bounds_are_attained(loops: Sequence[Loop]) -> bool:
    """Whether `highest` and `lowest` give values that some iteration has, if there is any."""
    return _trimmed(tuple(loops))[2]


@lru_cache(maxsize=1024)
def _trimmed(loops: tuple[Loop, ...]) -> tuple[list[Loop], dict[Expr, Poly], bool]:
    """The loops less the first or last iterations, in which one within them is empty.

    Also gives the old counters in terms of the new, and whether no such iteration is left.
    """
    kept, shifts, exact = list(loops), dict[Expr, Poly](), True
    for depth in reversed(range(1, len(kept))):
        trips = kept[depth].trips
        if not (deciding := [at for at in range(depth) if kept[at].counter in counters(trips)]):
            continue
        at, outer = deciding[-1], kept[deciding[-1]]
        slope, rest = trips.divide(Poly.of(outer.counter))
        spare = {1: rest.constant, -1: (rest - outer.trips + 1).constant}.get(slope.constant or 0)
        if spare is None or outer.counter in counters(rest):
            exact &= nonnegative((_highest(-trips, kept[:depth], ()) or ZERO) * -1 - 1)
        elif spare < 1:
            kept[at] = replace(outer, trips=outer.trips + spare - 1)
            if slope.constant == 1:
                shift: dict[Expr, Poly] = {outer.counter: Poly.of(outer.counter) + 1 - spare}
                shifts[outer.counter] = substitute(
                    shifts.get(outer.counter, Poly.of(outer.counter)), shift
                )
                kept = [replace(each, trips=substitute(each.trips, shift)) for each in kept]
    return kept, shifts, exact


def _highest(poly: Poly, loops: Sequence[Loop], positive: Sequence[Poly]) -> Poly | None:
    if not loops:
        return poly
    *outer, loop = loops
    slope, rest = poly.divide(Poly.of(loop.counter))
    if loop.counter in counters(slope, rest):
        return None
    trips = [*positive, *(each.trips for each in loops)]
    if nonnegative(-slope, trips):
        return _highest(rest, outer, positive)
    if not nonnegative(slope, trips):
        return None
    # Of a tile's two limits, the edge of the whole range is the tighter in the end.
    limits = sorted(least_of(loop.trips), key=lambda limit: not counters(limit))
    candidates = limits if counters(loop.trips) else [loop.trips]
    found = (_highest(rest + slope * (limit - 1), outer, positive) for limit in candidates)
    return next((bound for bound in found if bound is not None), None)


def lowest(poly: Poly, loops: Sequence[Loop], positive: Sequence[Poly] = ()) -> Poly | None:
    bound = highest(-poly, loops, positive)
    return None if bound is None else -bound


def nonnegative(poly: Poly, positive: Iterable[Poly] = ()) -> bool:
    """Whether the polynomial is certainly at least zero, given that some others are above it."""
    if (constant := poly.constant) is not None and constant >= 0:
        return True
    return _follows(poly, tuple(positive))


@lru_cache(maxsize=4096)
def _follows(poly: Poly, positive: tuple[Poly, ...]) -> bool:
    facts = _implied(positive)
    return all(
        _nonnegative(part, facts)
        or ((bound := _without_quotients(part, facts)) is not part and _nonnegative(bound, facts))
        for part in least_of(poly)
    )


@lru_cache(maxsize=1024)
def _implied(positive: tuple[Poly, ...]) -> tuple[Poly, ...]:
    facts = tuple(part for fact in positive for part in least_of(fact))
    # A positive quotient by a positive number has a positive numerator.
    divisions = (
        each.atom.args for each in facts if isinstance(each.atom, Op) and each.atom.op == "/"
    )
    return facts + tuple(as_poly(a) for a, b in divisions if _nonnegative(as_poly(b) - 1, facts))


def never_negative(poly: Poly, loops: Sequence[Loop]) -> bool:
    """Whether the polynomial is certainly at least zero in every iteration of the loops."""
    least = lowest(poly, loops)
    return least is not None and nonnegative(least, [loop.trips for loop in loops])


def positives(tests: Iterable[Expr]) -> list[Poly]:
    """What the tests show to be above zero."""
    return [slack + 1 for test in tests if (slack := margin(test)) is not None]


def holds(test: Expr, given: Collection[Expr]) -> bool:
    """Whether a test certainly passes once the given ones have."""
    slack = margin(test)
    return test in given or (slack is not None and nonnegative(slack, positives(given)))


def _without_quotients(poly: Poly, facts: tuple[Poly, ...]) -> Poly:
    """A lower bound, from the fact that `b * (a / b)` lies between `a - b + 1` and `a`."""
    for fine, coarse in permutations(poly.atoms, 2):
        match fine, coarse:  # `a / 2` lies between `4 * (a / 8)` and 3 more
            case Op("/", (whole, Literal(int(one)))), Op("/", (same, Literal(int(other)))) if (
                whole == same and 0 < one < other and other % one == 0
            ):
                if (scale := poly.coefficient(fine).constant) and _nonnegative(
                    as_poly(same), facts
                ):
                    ratio = other // one
                    poly += (Poly.of(coarse) * ratio + (ratio - 1) * (scale < 0) - fine) * scale
    for atom in poly.atoms:
        if not isinstance(atom, Op) or atom.op != "/":
            continue
        a, b = map(as_poly, atom.args)
        if len(b.terms) == 1 and _nonnegative(a, facts) and _nonnegative(b - 1, facts):
            times, rest = poly.divide(b * atom)
            if times.constant:
                poly = rest + (a if times.constant < 0 else a - b + 1) * times
            elif (scale := poly.coefficient(atom).constant) and scale > 0:
                poly -= Poly.of(atom) * scale
    return poly


def _nonnegative(poly: Poly, facts: tuple[Poly, ...]) -> bool:
    if _least(poly) >= 0 or any(_least(poly - fact) >= -1 for fact in facts):
        return True
    return _least(reduce(substitute, _solutions(facts), poly)) >= 0


@lru_cache(maxsize=1024)
def _solutions(facts: tuple[Poly, ...]) -> list[dict[Expr, Poly]]:
    """Each fact solved for one of its atoms, as one more than a new quantity, not negative."""
    found: list[dict[Expr, Poly]] = []
    for number, fact in enumerate(facts):
        fact = reduce(substitute, found, fact)
        for atom in fact.atoms:
            slope, rest = fact.divide(Poly.of(atom))
            if slope.constant == 1 and not isinstance(atom, Counter):
                found.append({atom: Poly.of(Counter(-1 - number)) + 1 - rest})
                break
    return found


def _least(poly: Poly) -> int:
    total = 0
    for monomial, coefficient in poly.terms:
        ranges = list(map(_limits, monomial))
        if len(ranges) < 2:
            total += coefficient * (ranges[0][coefficient < 0] if ranges else 1)
        elif all(low >= 0 for low, _ in ranges):
            total += min(coefficient * prod(side[end] for side in ranges) for end in (0, 1))
        else:
            total -= abs(coefficient) * prod(max(-low, high) for low, high in ranges)
    return total


@memoized
def _limits(atom: Expr) -> tuple[int, int]:
    """An unsigned long may stand for a negative number here. Of a constant, the sign counts."""
    match atom:
        case Counter() | Op("size"):
            return 0, LONG.limits[1]
        case Op() if is_property(atom) and not atom.type.signed:
            return 0, LONG.limits[1]
        case Op("entry"):
            return LONG.limits
        case Op(op) if op in ("ran", "!", "&&", "||", *COMPARISONS):
            return 0, 1
        case Extent():
            return 1, LONG.limits[1]
        case Op("/", (a, Literal(int(divisor)))) if divisor > 0 and nonnegative(as_poly(a)):
            return 0, min(-_least(-as_poly(a)), LONG.limits[1]) // divisor
        case Op("/" | "%", args) if all(nonnegative(as_poly(arg)) for arg in args):
            return 0, LONG.limits[1]
        case Op("/" | "%"):
            return atom.type.limits if atom.type.bits < 64 else LONG.limits
        case Op("min" | "max" as op, args):
            least = (min if op == "min" else max)(_least(as_poly(arg)) for arg in args)
            return max(least, LONG.limits[0]), LONG.limits[1]
    narrow = atom.type.kind == "integer" and atom.type.bits < 64
    low, high = atom.type.limits if narrow else LONG.limits
    value = fixed_value(atom)
    return (min(value, 1) if value is not None and 0 <= value <= high else low), high


def first_iteration(poly: Poly, loops: Iterable[Loop]) -> Poly:
    return substitute(poly, {loop.counter: ZERO for loop in loops})


def is_rectangular(loops: Iterable[Loop]) -> bool:
    return not counters(*(loop.trips for loop in loops))


def common_trips(paths: Iterable[Sequence[Loop]]) -> list[Poly]:
    """The fixed numbers of trips that every path of loops has, and so are positive on each."""
    fixed = [{loop.trips for loop in loops if not counters(loop.trips)} for loops in paths]
    return sorted(set.intersection(*fixed), key=repr)


def reached(loops: Sequence[Loop]) -> list[Condition]:
    """Tests that the innermost body runs at least once, after which what it reads can be read."""
    most = (highest(loop.trips, loops[:depth]) for depth, loop in enumerate(loops))
    return nonempty(replace(loop, trips=n) for loop, n in zip(loops, most, strict=True) if n)


def entered(body: Body) -> list[Condition]:
    """The same for all the loops that are under no test, outermost first."""
    return [each for loops in _untested_paths(body) for each in reached(loops)]


def entered_loops(body: Body) -> list[Loop]:
    """The loops that are sure to run once the tests of `entered` have passed."""
    return [loops[-1] for loops in _untested_paths(body) if can_be_reached(loops)]


def can_be_reached(loops: Sequence[Loop]) -> bool:
    """Whether `reached` has a test for the innermost. It has none for bounds that are data."""
    most = highest(loops[-1].trips, loops[:-1])
    return most is not None and not counters(most)


def _untested_paths(body: Body) -> list[tuple[Loop, ...]]:
    found = ((*context, node) for node, context in nodes(body) if isinstance(node, Loop))
    return [loops for path in found if (loops := loops_of(path)) == path]
