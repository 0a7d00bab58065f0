"""Interval analysis of subscripts that are clamped, wrapped, masked, tested or of a narrow type.

The ends are polynomials that no iteration changes. They are safe, but need not be attained.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from math import gcd

from recognizer.analysis.definitions import Occurrence, movers
from recognizer.analysis.forms import as_multiple, as_remainders, moving_part, opened, unwrapped
from recognizer.analysis.ranges import nonnegative
from recognizer.analysis.real_ranges import truncated_range
from recognizer.ir.expressions import (
    COMPARISONS,
    OPPOSITES,
    Call,
    Counter,
    Expr,
    Op,
    Unknown,
    as_expr,
    as_poly,
)
from recognizer.ir.integers import at_least, conjuncts, extreme, least_of, margin, quotient
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.scans import Step, counts_in, tests_in
from recognizer.ir.traversal import counters, known_value, map_poly, rewrite, substitute
from recognizer.ir.types import INT, Type

LOW, HIGH = -1, 1
"""Which end is wanted."""
_LARGEST_TABLE = 1 << 16
"""A type with more values than this says too little about a subscript."""


@dataclass(frozen=True)
class _Fact:
    """That a polynomial is not negative, or else that it is not zero."""

    slack: Poly
    differs: bool = False


_Facts = tuple[_Fact, ...]


class Intervals:
    def __init__(
        self,
        steps: tuple[Step, ...],
        origins: Mapping[Expr, Sequence[Occurrence]],
        positive: Sequence[Poly],
    ) -> None:
        """The polynomials in `positive` are above zero whenever the steps lead anywhere."""
        self.provided: list[Expr] = []
        """The ends are right if these tests pass."""
        self._counts, self._tests, self._origins = counts_in(steps), tests_in(steps), origins
        self._positive = list(map(_tightened, positive))
        self._end = cache(self._first_end)

    def end(self, value: Poly, side: int) -> Poly | None:
        """The `LOW` or the `HIGH` end of a value over the iterations that the steps lead to."""
        uncast = partial(rewrite, change=self._uncast)
        return self._end(map_poly(value, uncast), side, self._with((), [*map(uncast, self._tests)]))

    def sign(self, stride: Poly) -> int:
        """That of a fixed stride. If it is not known, the usual one is provided for."""
        sign = 1 if stride == ZERO or stride.terms[0][1] > 0 else -1
        if self.is_within(stride * sign, ZERO, HIGH):
            return -sign
        self._provide(stride * sign)
        return sign

    def is_within(self, value: Poly, limit: Poly, side: int) -> bool:
        """Whether a fixed value certainly does not lie beyond a limit on that side."""
        return (
            nonnegative((limit - value) * side, self._positive)
            or any(self.is_within(each, limit, side) for each in _operands(value, -side))
            or any(self.is_within(value, each, side) for each in _operands(limit, side))
        )

    def _uncast(self, node: Expr) -> Expr:
        """An unsigned `n - 1` does not wrap around if a loop of `n` trips runs."""
        match node:
            case Op("cast", (inner,), type) if type.wraps and inner.type.kind == "integer":
                value, (low, high) = as_poly(inner), type.limits
                if all(nonnegative(each, self._positive) for each in (value - low, -value + high)):
                    return node if movers(value) else as_expr(value, type)
        return node

    def _provide(self, slack: Poly) -> None:
        if not nonnegative(slack, self._positive):
            self.provided.append(at_least(slack))
            self._positive.append(slack + 1)

    def _extreme(self, values: Sequence[Poly], side: int) -> Poly:
        def outer(one: Poly, other: Poly) -> Poly:
            if self.is_within(other, one, side):
                return one
            return other if self.is_within(one, other, side) else extreme(_op(side), one, other)

        return reduce(outer, values)

    def _hull(self, ends: Sequence[Poly | None], side: int) -> Poly | None:
        known = [each for each in ends if each is not None]
        return self._extreme(known, side) if known and len(known) == len(ends) else None

    def _tightest(self, ends: Sequence[Poly | None], side: int) -> Poly | None:
        return self._hull([each for each in ends if each is not None], -side)

    def _with(self, facts: _Facts, tests: Sequence[Expr]) -> _Facts:
        for test in tests:
            facts += tuple(self._facts_in(as_poly(test).atom or test, facts))
        return facts

    def _facts_in(self, test: Expr, facts: _Facts) -> Iterator[_Fact]:
        if (slack := margin(test)) is not None:
            yield _Fact(opened(slack))
            return
        match test:
            case Op("!", (Op("<" | "<=" | ">" | ">=" as op, (a, b)),)) if a.type.kind == "integer":
                yield from self._facts_in(Op(OPPOSITES[op], (a, b), INT), facts)
            case Op(op, (a, b)) if op in COMPARISONS and a.type.kind == "integer":
                left, right = (opened(as_poly(x)) for x in ((b, a) if ">" in op else (a, b)))
                if op == "!=":
                    yield _Fact(left - right, differs=True)
                elif op != "==" and self._is_natural(right, facts):  # they are unsigned longs
                    yield from (_Fact(left), _Fact(right - left - (len(op) == 1)))
                elif op == "==" and (a.type.signed or a.type.wraps):
                    yield from (_Fact(left - right), _Fact(right - left))

    def _is_natural(self, value: Poly, facts: _Facts) -> bool:
        """Whether it is never negative. That is provided for, if it is fixed."""
        if not movers(value) and (value.constant or 0) >= 0:
            self._provide(value)
        low = self._end(value, LOW, facts)
        return low is not None and self.is_within(low, ZERO, LOW)

    def _first_end(self, value: Poly, side: int, facts: _Facts) -> Poly | None:
        value = opened(value)
        if not movers(value):
            return value
        return next((each for each in self._ends(value, side, facts) if each is not None), None)

    def _ends(self, value: Poly, side: int, facts: _Facts) -> Iterator[Poly | None]:
        """By each way of taking the value apart, the sharpest first."""

        def joined(stride: Poly, end: Poly | None, rest: Poly) -> Poly | None:
            other = None if end is None else self._end(rest, side, facts)
            return None if end is None or other is None else stride * end + other

        for form in sorted(
            {moving_part(f.slack): None for f in facts}, key=lambda f: -len(f.terms)
        ):
            if form != ZERO and (found := as_multiple(value, form)):
                yield joined(
                    found[0], self._tested(form, side * self.sign(found[0]), facts), found[1]
                )
                break
        for count in reversed(self._counts):
            if movers(count.trips) and (found := as_multiple(value, Poly.of(count.counter))):
                if count.counter not in counters(found[1]):  # its bounds may cancel the rest
                    is_last = side * self.sign(found[0]) > 0
                    last = substitute(value, {count.counter: count.trips - 1 if is_last else ZERO})
                    values = (each * side for each in least_of(last * side))
                    yield self._tightest([self._end(each, side, facts) for each in values], side)
                break
        if remainders := list(as_remainders(value)):
            stride, dividend, divisor, rest = min(
                remainders, key=lambda x: len(moving_part(x[3]).terms)
            )
            end = self._remainder(dividend, divisor, side * self.sign(stride), facts)
            yield joined(stride, end, rest)
            return
        atom = next(each for each in value.atoms if movers(each))
        stride, rest = value.divide(Poly.of(atom))
        if not movers(stride):
            yield joined(stride, self._of_atom(atom, side * self.sign(stride), facts), rest)

    def _tested(self, form: Poly, side: int, facts: _Facts) -> Poly | None:
        own = [each for each in facts if moving_part(each.slack) == form]
        end = self._end(form, side, tuple(each for each in facts if each not in own))
        limits = (form + each.slack * side for each in own if not each.differs)
        end = self._tightest([end, *(each for each in limits if not movers(each))], side)
        excluded = {form + each.slack * sign for each in own if each.differs for sign in (1, -1)}
        return end - side if end is not None and end in excluded else end

    def _remainder(self, dividend: Poly, divisor: Poly, side: int, facts: _Facts) -> Poly:
        self._provide(divisor - 1)
        low = self._end(dividend, LOW, facts)
        if side == HIGH or low is None:
            return (divisor - 1) * side
        return self._extreme([ZERO, self._extreme([low, -divisor + 1], HIGH)], LOW)

    def _of_atom(self, atom: Expr, side: int, facts: _Facts) -> Poly | None:
        if atom.type.kind != "integer":
            return None
        return self._tightest([self._computed(atom, side, facts), _of_type(atom.type, side)], side)

    def _computed(self, atom: Expr, side: int, facts: _Facts) -> Poly | None:
        def end(operand: Expr, side: int = side, facts: _Facts = facts) -> Poly | None:
            return self._end(as_poly(operand), side, facts)

        is_modular = atom.type.bits == 64 and not atom.type.signed
        match atom:
            case Counter():
                trips = next(each.trips for each in self._counts if each.counter == atom)
                return ZERO if side == LOW else self._end(trips - 1, HIGH, facts)
            case Unknown() if atom in self._origins:
                return self._hull(
                    [self._of(atom, each, side) for each in self._origins[atom]], side
                )
            case Op("?:", (test, *arms)):
                ways = (self._with(facts, conjuncts(test, holds)) for holds in (True, False))
                taken = (pair for pair in zip(arms, ways, strict=True) if self._may_hold(pair[1]))
                return self._hull([end(arm, side, known) for arm, known in taken], side)
            case Op("min" | "max" as op, args) if not is_modular:
                return (self._hull if op == _op(side) else self._tightest)([*map(end, args)], side)
            case Op("%", (a, b)) if not movers(b):
                found = self._remainder(as_poly(a), as_poly(b), side, facts)
                return found if side == HIGH or atom.type.signed else ZERO
            case Op("/", (a, b)) if not (movers(b) or is_modular):
                self._provide(as_poly(b) - 1)
                return self._quotient(as_poly(a), as_poly(b), side, facts)
            case Op(">>", (a, b)) if (bits := known_value(b) or 0) in range(1, 63):
                self._provide(as_poly(b) - bits)
                if self._is_natural(as_poly(a), facts):
                    high = self._quotient(as_poly(a), Poly.of(1 << bits), HIGH, facts)
                    return high if side == HIGH else ZERO
            case Op("&", args):
                masks = [each for each in args if not movers(each)] or args
                kept = [each for each in masks if self._is_natural(as_poly(each), facts)]
                return self._tightest([end(each) if side == HIGH else ZERO for each in kept], side)
            case Op("|" | "^", args) if all(self._is_natural(as_poly(x), facts) for x in args):
                most = self._hull([end(each, HIGH) for each in args], HIGH)
                if most is not None and most.constant is not None:
                    return Poly.of((1 << most.constant.bit_length()) - 1) if side == HIGH else ZERO
            case Call("abs" | "labs" | "std::abs", (a,), pure=True, callee=None):
                both = [self._end(as_poly(a) * sign, HIGH, facts) for sign in (1, -1)]
                return self._hull(both, HIGH) if side == HIGH else ZERO
            case Op(op) if op in (*COMPARISONS, "!", "&&", "||"):
                return ONE if side == HIGH else ZERO
            case Op("cast", (a,)) if a.type.kind == "real":
                limits = truncated_range(a)
                return Poly.of(limits[side == HIGH]) if limits else None
            case Op() if atom.type.bits == INT.bits and (exact := unwrapped(atom)) is not None:
                return self._if_it_fits(exact, atom.type, side, facts)
        return None

    def _of(self, carried: Expr, origin: Occurrence, side: int) -> Poly | None:
        own = self._origins[carried]
        others = {key: each for key, each in self._origins.items() if each is not own}
        inner = Intervals(origin.steps, others, self._positive)
        found = inner.end(origin.value, side)
        self.provided += inner.provided
        return found

    def _may_hold(self, facts: _Facts) -> bool:
        """Whether the last test may go this way."""
        for fact in facts[-2:]:
            low, high = (self._end(fact.slack, side, ()) for side in (LOW, HIGH))
            is_negative = high is not None and self.is_within(high, -ONE, HIGH)
            if low == high == ZERO if fact.differs else is_negative:
                return False
        return True

    def _quotient(self, dividend: Poly, divisor: Poly, side: int, facts: _Facts) -> Poly | None:
        """The top bits of a word are few, though the word's own type says too little."""
        end = self._end(dividend, side, facts)
        if end is None and dividend.atom and dividend.atom.type.wraps:
            most = quotient(Poly.of(dividend.atom.type.limits[side == HIGH]), divisor)
            return most if most.constant in range(_LARGEST_TABLE) else None
        return None if end is None else quotient(end, divisor)

    def _if_it_fits(self, value: Poly, type: Type, side: int, facts: _Facts) -> Poly | None:
        """A conversion keeps a value that its type can hold."""
        low, high = (self._end(value, each, facts) for each in (LOW, HIGH))
        if low is None or high is None:
            return None
        slacks = low - type.limits[0], -high + type.limits[1]
        if any(self.is_within(each, -ONE, HIGH) for each in slacks):
            return None
        for slack in slacks:
            self._provide(slack)
        return high if side == HIGH else low


def _op(side: int) -> str:
    return "max" if side == HIGH else "min"


def _operands(poly: Poly, side: int) -> list[Poly]:
    atom = poly.atom
    return list(map(as_poly, atom.args)) if isinstance(atom, Op) and atom.op == _op(side) else []


def _of_type(type: Type, side: int) -> Poly | None:
    end = type.limits[side == HIGH]
    return Poly.of(end) if abs(end) < _LARGEST_TABLE and type.bits < 64 else None


def _tightened(positive: Poly) -> Poly:
    """If `2 * r + 1` is above zero, so is `r + 1`."""
    scale = gcd(*(each for atoms, each in positive.terms if atoms)) or 1
    return Poly.sum((atoms, each // scale) for atoms, each in (positive - 1).terms) + 1
