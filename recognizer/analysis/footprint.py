"""The part of an array that a nest touches, as offsets that can be computed before it runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.paths import Use, is_named
from recognizer.analysis.ranges import (
    bounds_are_attained,
    common_trips,
    highest,
    holds,
    is_rectangular,
    lowest,
    nonnegative,
    positives,
)
from recognizer.analysis.traps import may_trap
from recognizer.ir.expressions import Counter, Element, Expr, Literal, Named, Op, Variable, as_poly
from recognizer.ir.integers import at_least, extreme, hull, margin, quotient
from recognizer.ir.nest import Loop
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.printing import print_c
from recognizer.ir.traversal import counters, walk
from recognizer.ir.types import LONG, SIZE, Type


@dataclass(frozen=True)
class Reach:
    """The least and the greatest offset of a use, provided that some tests hold."""

    low: Poly
    high: Poly
    is_attained: bool
    """Whether the original is sure to touch both, so that all between them exist."""
    provided: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Piece:
    """Each `low + o` for o below `count`, if `(o + skip) % pitch < width` at every level."""

    low: Poly
    count: Poly
    levels: tuple[tuple[Poly, Poly], ...] = ()
    skip: Poly = ZERO
    provided: tuple[Expr, ...] = field(default=(), compare=False)


def offset_of(use: Use) -> Poly:
    return use.place.address - (use.place.address.base or 0)


def reach(use: Use, memory: AccessSet) -> Reach | None:
    """A test that bounds one subscript narrows the reach; any other only makes it uncertain."""
    offset = offset_of(use)
    in_bounds = walk(*(loop.trips for loop in use.loops))
    is_window = any(isinstance(x, Op) and counters(x) and x in in_bounds for x in offset.atoms)
    if memory.changes(offset) or is_window:  # a clamped start would count twice
        return None
    ranges = _Ranges(use.loops)
    parts, offset = ranges.irregular_parts(offset)
    tests = [test for test in use.tests if not ranges.narrows(test, memory)]
    for form, (first, last) in ranges.narrowed.items():
        counter = min(counters(form), key=lambda each: each.loop)
        stride = offset.coefficient(counter) * form.coefficient(counter)
        if counters(form) & counters(offset - stride * form):
            return _uncertain(use, memory)
        parts.append((stride, first, last))
        offset -= stride * form
        ranges.provided.append(at_least(last, first))
    low, high = ranges.ends(offset)
    for stride, least, most in parts:
        if low is None or high is None or least is None or most is None or counters(stride):
            return None
        ends = (least, most) if ranges.sign(stride) > 0 else (most, least)
        low, high = low + stride * ends[0], high + stride * ends[1]
    if low is None or high is None:
        return None
    sure = not tests and bounds_are_attained(use.loops) and ranges.are_independent(offset)
    return Reach(low, high, sure and not ranges.skips_remainders, tuple(ranges.provided))


def widest(uses: Sequence[Use], memory: AccessSet) -> Reach | None:
    """The reach of several uses of one array. If one has none, the array's declaration may tell."""
    found = list(filter(None, (reach(use, memory) for use in uses)))
    if not found or len(found) < len(uses):
        return declared_reach(uses[0].place.address.base) if uses else None
    return joined(found, uses)


def joined(found: Sequence[Reach], uses: Sequence[Use]) -> Reach:
    """The reach that covers one or more, which are those of these uses."""
    provided = tuple(dict.fromkeys(test for each in found for test in each.provided))
    positive = [*common_trips(use.loops for use in uses), *positives(provided)]

    def outermost(sign: int, ends: list[tuple[Poly, bool]]) -> tuple[Poly, bool]:
        kept: list[tuple[Poly, bool]] = []
        for end, is_sure in sorted(ends, key=lambda each: not each[1]):
            if not any(nonnegative((other - end) * sign, positive) for other, _ in kept):
                kept = [k for k in kept if not nonnegative((end - k[0]) * sign, positive)]
                kept.append((end, is_sure))
        return hull("max" if sign > 0 else "min", (k[0] for k in kept)), all(k[1] for k in kept)

    low, low_is_sure = outermost(-1, [(each.low, each.is_attained) for each in found])
    high, high_is_sure = outermost(1, [(each.high, each.is_attained) for each in found])
    return Reach(low, high, low_is_sure and high_is_sure, provided)


def declared_reach(base: Expr | None) -> Reach | None:
    """All the elements of an array or a vector whose size is at hand."""
    match base:
        case Op("decay", (Variable(type=Type(length=int())) as array,)):
            sizes = f"sizeof({print_c(array)}) / sizeof({print_c(array)}{'[0]' * array.type.rank})"
            count: Expr = Named(f"(long)({sizes})", Literal(1, LONG), LONG)
        case Op("data", (owner,)) if owner.type.template in ("vector", "valarray") or (
            owner.type.template == "array" and is_named(owner)  # else offsets reach its neighbours
        ):
            count = Op("size", (owner,), SIZE)
        case Op("data", (Element(Poly(atom=Op("data", (rows,)))) as first,)) if (
            rows.type.template == "vector" and first.type.template == "array"
        ):
            every, each = (Poly.of(Op("size", (x,), SIZE)) for x in (rows, first))
            return Reach(ZERO, every * each - 1, True, (at_least(every, 1),))
        case _:
            return None
    return Reach(ZERO, Poly.of(count) - 1, True, (at_least(Poly.of(count), 1),))


def _uncertain(use: Use, memory: AccessSet) -> Reach | None:
    found = reach(Use(use.place, use.writes, use.loops, (), use.node), memory)
    return found and Reach(found.low, found.high, False, found.provided)


_Part = tuple[Poly, Poly | None, Poly | None]
"""A stride, and the ends of the subscript that it multiplies."""


class _Ranges:
    def __init__(self, loops: tuple[Loop, ...]) -> None:
        self.provided: list[Expr] = []
        self.skips_remainders = False
        self.narrowed: dict[Poly, tuple[Poly, Poly]] = {}
        self._loops = loops
        self._positive = [loop.trips for loop in loops]
        self._irregular: list[frozenset[Counter]] = []

    def sign(self, stride: Poly) -> int:
        """That of a stride. If it is not known, the usual one is provided for."""
        sign = 1 if stride == ZERO or stride.terms[0][1] > 0 else -1
        if nonnegative(-stride * sign, self._positive):
            return -sign
        if not nonnegative(stride * sign, self._positive):
            self.provided.append(at_least(stride * sign))
            self._positive.append(stride * sign + 1)
        return sign

    def ends(self, poly: Poly) -> tuple[Poly | None, Poly | None]:
        for loop in self._loops:
            if not counters(slope := poly.coefficient(loop.counter)):
                self.sign(slope)
        return lowest(poly, self._loops, self._positive), highest(poly, self._loops, self._positive)

    def irregular_parts(self, offset: Poly) -> tuple[list[_Part], Poly]:
        """Takes out the subscripts that are clamped, divided or wrapped around."""
        parts: list[_Part] = []
        for atom in offset.atoms:
            if not isinstance(atom, Op) or not counters(atom) or atom not in offset.atoms:
                continue
            stride, offset = offset.divide(Poly.of(atom))
            low, high = self._ends_of(Poly.of(atom))
            if atom.op == "/" and len((divisor := as_poly(atom.args[1])).terms) == 1:
                times, rest = (-stride).divide(divisor)
                dividend = as_poly(atom.args[0])
                if rest == ZERO and counters(offset - times * dividend) < counters(offset):
                    least, most = self._ends_of(dividend)
                    self._note_remainders(dividend, least, divisor)
                    stride, offset = times, offset - times * dividend
                    low, high = (
                        low and ZERO,
                        high and most and self._extreme("min", most, divisor - 1),
                    )
            parts.append((stride, low, high))
            self._irregular.append(counters(atom))
        return parts, offset

    def _note_remainders(self, dividend: Poly, least: Poly | None, divisor: Poly) -> None:
        """The first and the last are met by steps of one, from zero or through a whole period."""
        units = [e for e in self._loops if dividend.coefficient(e.counter).constant in (1, -1)]
        if not units or not is_rectangular(self._loops):
            self.skips_remainders = True
        elif least != ZERO or len(counters(dividend)) > 1:
            periods = [at_least(loop.trips, divisor) for loop in units]
            self.provided.append(next((p for p in periods if holds(p, ())), periods[0]))

    def _ends_of(self, poly: Poly) -> tuple[Poly | None, Poly | None]:
        match poly.atom:
            case Op("min" | "max" | "/" as op, args) if counters(poly):
                (a, b), (c, d) = (self._ends_of(as_poly(each)) for each in args)
                if a is None or b is None or c is None or d is None or (op == "/" and c != d):
                    return None, None
                if op != "/":
                    return self._extreme(op, a, c), self._extreme(op, b, d)
                self.provided += [at_least(a), at_least(c, 1)]
                return quotient(a, c), quotient(b, c)
        return self.ends(poly)

    def _extreme(self, op: str, one: Poly, other: Poly) -> Poly:
        for low, high in ((one, other), (other, one)):
            if nonnegative(high - low, self._positive):
                return low if op == "min" else high
        return extreme(op, one, other)

    def are_independent(self, rest: Poly) -> bool:
        """Whether each subscript can be at its end whatever the others are."""
        groups = [*self._irregular, *map(counters, self.narrowed), counters(rest)]
        alone = len(groups) == 1 or is_rectangular(self._loops)
        return alone and sum(map(len, groups)) == len(frozenset().union(*groups))

    def narrows(self, test: Expr, memory: AccessSet) -> bool:
        """Takes note of a test that puts a bound on a sum of counters."""
        differs = isinstance(test, Op) and test.op == "!=" and test.args[0].type.kind == "integer"
        slack = (
            as_poly(test.args[0]) - as_poly(test.args[1])
            if isinstance(test, Op) and differs
            else margin(test)
        )
        if slack is None or memory.changes(test) or may_trap(test):
            return False
        moving = Poly.sum(term for term in slack.terms if counters(*term[0]))
        if moving == ZERO or any(len(m) > 1 or abs(c) != 1 for m, c in moving.terms):
            return False
        sign = moving.terms[0][1]
        form, limit = moving * sign, (moving - slack) * sign
        low, high = self.narrowed.get(form) or self.ends(form)
        if low is None or high is None:
            return False
        if differs and limit not in (low, high):
            return False
        if differs:
            low, high = (low + 1, high) if limit == low else (low, high - 1)
        elif sign > 0:
            low = self._extreme("max", low, limit)
        else:
            high = self._extreme("min", high, limit)
        self.narrowed[form] = low, high
        return True


def exact_piece(use: Use, found: Reach) -> Piece | None:
    """Just the elements that a use touches, if they are evenly spaced at up to two levels."""
    offset = offset_of(use)
    if use.tests or not is_rectangular(use.loops) or not found.is_attained:
        return None
    steps = [(offset.coefficient(loop.counter), loop.trips) for loop in use.loops]
    moving = [(s if s.terms[0][1] > 0 else -s, trips) for s, trips in steps if s != ZERO]
    if any(not isinstance(atom, Counter) and counters(atom) for atom in offset.atoms):
        return None
    width, period, levels, provided = ONE, ONE, list[tuple[Poly, Poly]](), []
    for stride, trips in sorted(moving, key=lambda step: _magnitude(step[0])):
        if stride != period:
            if counters(stride) or (levels and not _divides(levels[0][0], stride)):
                return None
            levels.insert(0, (stride, width))
            provided.append(at_least(stride, width))
        width, period = width + stride * (trips - 1), stride * trips
    count = found.high - found.low + 1
    return (
        Piece(found.low, count, tuple(levels), ZERO, tuple(provided)) if len(levels) < 3 else None
    )


def covering_piece(low: Poly, high: Poly, box: Sequence[tuple[Poly, Poly, Poly]]) -> Piece:
    """From low to high, less the gaps of a box: strides, first subscripts and counts."""
    if len(box) < 2:
        return Piece(low, high - low + 1)
    corner = sum((stride * first for stride, first, _ in box), ZERO)
    width = sum((stride * (count - 1) for stride, _, count in box[1:]), ONE)
    pitch = box[0][0]
    levels = () if width == pitch else ((pitch, width),)
    provided = (at_least(pitch, 1), *(at_least(stride) for stride, _, _ in box[1:]))
    return Piece(low, high - low + 1, levels, low - corner, provided if levels else ())


def _magnitude(stride: Poly) -> tuple[int, int]:
    return len(stride.terms[0][0]), stride.terms[0][1]


def _divides(pitch: Poly, stride: Poly) -> bool:
    return len(pitch.terms) == 1 and stride.divide(pitch)[1] == ZERO
