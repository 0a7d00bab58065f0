"""Closed forms for the variables that a loop changes, and the number of its trips."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from recognizer.analysis.ranges import nonnegative
from recognizer.ir.expressions import (
    COMPARISONS,
    OPPOSITES,
    Counter,
    Expr,
    Literal,
    Op,
    Variable,
    as_expr,
    cast,
)
from recognizer.ir.frozen import derived, remembered
from recognizer.ir.integers import (
    at_least,
    hull,
    quotient,
    ran,
    steps_to_cover,
    trips_tested,
    without_repeats,
)
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.traversal import counters, may_trap, substitute, walk
from recognizer.ir.types import INT, LONG, SIZE, Type
from recognizer.normalize.values import (
    WRAPS,
    NoClosedForm,
    Values,
    operands_of_fmin,
    pointer_difference,
)

State = dict[Variable, Poly]


def entry(variable: Variable, loop: int) -> Op:
    """Stands for a variable's value as an iteration begins. Loop 0 means no value is known."""
    return Op("entry", (Literal(variable.key, INT), Literal(loop, INT)), variable.type)


def entries(*roots: Expr | Poly) -> set[Op]:
    return set().union(*map(_entries, roots))


@remembered
def _entries(root: Expr | Poly) -> set[Op]:
    return {node for node in walk(root) if isinstance(node, Op) and node.op == "entry"}


@dataclass(frozen=True)
class Induction:
    """What one pass through a loop's body did to the variables, from their `entry` values."""

    counter: Counter
    before: Mapping[Variable, Poly]
    after: Mapping[Variable, Poly]

    def _entry(self, variable: Variable) -> Op:
        return self._own[variable]

    @derived
    def _own(self) -> dict[Variable, Op]:
        return {variable: entry(variable, self.counter.loop) for variable in self.after}

    def _is_fixed(self, poly: Poly) -> bool:
        return not (used := _entries(poly)) or used.isdisjoint(self._own.values())

    def closed_forms(self) -> dict[Expr, Poly]:
        """The `entry` values that are polynomials in the counter."""
        forms: dict[Expr, Poly] = {}
        for _ in range(3):  # a step may be a variable that turns out not to change
            known = len(forms)
            for variable, end in self.after.items():
                start = self._entry(variable)
                if start in forms:
                    continue
                step = substitute(end - start, forms)
                if self._is_fixed(step) and self.counter not in counters(step):
                    forms[start] = self.before[variable] + step * self.counter
                    continue
                previous = substitute(step + start, {self.counter: Poly.of(self.counter) - 1})
                if self._is_fixed(previous) and self._at(previous, ZERO) == self.before[variable]:
                    forms[start] = previous
            if len(forms) == known:
                break
        return forms

    def forms_if_equal(
        self, forms: Mapping[Expr, Poly], used: set[Op]
    ) -> list[tuple[Expr, Poly, Expr]]:
        """Pointers set for each iteration by the one before, and for the first by other means."""
        found: list[tuple[Expr, Poly, Expr]] = []
        for variable, end in self.after.items():
            start, before = self._entry(variable), self.before[variable]
            if (
                start in forms
                or start not in used
                or not self._is_fixed(end := substitute(end, forms))
            ):
                continue
            form = self._at(end, Poly.of(self.counter) - 1)
            first = self._at(form, ZERO)
            if before.base and first.base and before - before.base == first - first.base:
                found.append((start, form, Op("==", (before.base, first.base), INT)))
        return found

    def _at(self, poly: Poly, iteration: Poly) -> Poly:
        return substitute(poly, {self.counter: iteration})

    def exit_values(self, forms: Mapping[Expr, Poly], trips: Poly, runs: Poly) -> dict[Expr, Poly]:
        """The `entry` values after the last iteration. `runs` is 1 if there is one, else 0."""
        values: dict[Expr, Poly] = {}
        for variable, end in self.after.items():
            start, before = self._entry(variable), self.before[variable]
            kept, fresh = substitute(end, forms).divide(Poly.of(start))
            if start in forms and self._is_linear(forms[start]):
                value = self._at(
                    forms[start], trips * (runs if runs == ONE else runs_at_all(trips + 1))
                )
            elif self._is_fixed(fresh) and self._is_all_or_nothing(kept, fresh):
                value = runs * (self._at(fresh, trips - 1) + kept * before) + (ONE - runs) * before
            else:
                value = Poly.of(entry(variable, 0))
            values[start] = without_repeats(value)
        return values

    def _is_linear(self, form: Poly) -> bool:
        return self.counter not in counters(*form.divide(Poly.of(self.counter)))

    def _is_all_or_nothing(self, kept: Poly, fresh: Poly) -> bool:
        """Whether every iteration overwrites the variable, or none does: an inner loop is empty."""
        return (
            all(trips_tested(atom) is not None for atom in kept.atoms)
            and self._is_fixed(kept)
            and self.counter not in counters(kept)
            and without_repeats(kept * kept) == kept
            and without_repeats(kept * fresh) == ZERO
        )


@dataclass(frozen=True)
class Test:
    """One comparison in a loop's test: it goes on while `left op right`."""

    op: str
    left: Poly
    right: Poly
    left_type: Type
    right_type: Type
    unsigned_long: bool

    @property
    def sides(self) -> tuple[tuple[Poly, Type], ...]:
        return (self.left, self.left_type), (self.right, self.right_type)


def read_test(test: Expr, values: Values) -> list[Test]:
    """The comparisons that must all hold, in terms of `entry` values."""
    match test:
        case Op("&&", parts):
            return [each for part in parts for each in read_test(part, values)]
        case Literal(1):
            return []
        case Op("!", (Op(op, sides),)) if op in OPPOSITES and sides[0].type.is_index:
            return read_test(Op(OPPOSITES[op], sides, INT), values)
        case Op("<" | "<=" as op, (Op("cast", (counter,)), limit)) if (
            counter.type.kind == "integer" and (least := operands_of_fmin(limit))
        ):
            bounds = (Op(op, (cast(counter, LONG), cast(each, LONG)), INT) for each in least)
            return [each for bound in bounds for each in read_test(bound, values)]
        case Op("cast", (inner,)) if test.type.bits == 1:
            return read_test(inner, values)
        case Op(op, (left, right)) if op in COMPARISONS and left.type.is_index:
            pass
        case _ if test.type.kind == "integer":
            op, left, right = "!=", test, Literal(0, test.type)
        case _:
            raise NoClosedForm("its test is not a comparison of integers or pointers")
    wide = left.type.kind == "integer" and not left.type.signed and not left.type.wraps
    (a, a_type), (b, b_type) = _side(left, values), _side(right, values)
    return [Test(op, a, b, a_type, b_type, wide)]


def _side(node: Expr, values: Values) -> tuple[Poly, Type]:
    """One side of a comparison, and the narrowest type that it passes through."""
    inner = node
    while isinstance(inner, Op) and inner.op == "cast" and inner.args[0].type.kind == "integer":
        if not (inner.type.kind == "integer" and inner.type.holds(inner.args[0].type)):
            break
        inner = inner.args[0]
    poly = values.index(inner)
    if not inner.type.wraps or values.is_invariant(poly):
        return values.exact(inner), LONG
    return poly, inner.type


def count_trips(
    tests: list[Test], counter: Counter, forms: Mapping[Expr, Poly], values: Values
) -> Poly:
    """How often all the tests hold before one fails. The original is taken to end."""
    if not tests:
        raise NoClosedForm("it has no test")
    counts = [_count(test, counter, forms, values) for test in tests]
    for earlier, later in pairwise(counts):
        if may_trap(later):  # `&&` may keep the original from ever evaluating it
            values.require(at_least(earlier, 1), "a loop is empty")
    # With another test to end the loop, a limit may well be too large for a long.
    for test in (each for each in tests if each.unsigned_long and len(tests) > 1):
        for side, _ in test.sides:
            values.require(at_least(substitute(substitute(side, forms), {counter: ZERO})), WRAPS)
    return hull("min", counts)


def _count(test: Test, counter: Counter, forms: Mapping[Expr, Poly], values: Values) -> Poly:
    left, right = substitute(test.left, forms), substitute(test.right, forms)
    gap = pointer_difference(right, left) if left.base or right.base else right - left
    slope, distance = gap.divide(Poly.of(counter))
    own = [e for e in entries(gap) if e.args[1] == Literal(counter.loop, INT)]
    if own or counter in counters(slope, distance) or slope == ZERO or test.op == "==":
        raise NoClosedForm("its test does not move toward its end by a fixed step")
    rising = "<" in test.op or (test.op == "!=" and slope.terms[0][1] < 0)
    step, distance = (-slope, distance) if rising else (slope, -distance)
    if nonnegative(-step):
        raise NoClosedForm("its counter moves away from its bound")
    if step.constant is None:
        values.require(at_least(step, 1), "a loop's step is not positive")
    trips = (
        _until_equal(distance, step)
        if test.op == "!="
        else steps_to_cover(distance + ("=" in test.op), step)
    )
    moving = [(p, t) for p, t in ((left, test.left_type), (right, test.right_type)) if t.wraps]
    for poly, type in moving:
        ends = [ZERO] if step == ONE and counter in counters(poly) else [ZERO, trips]
        for end in ends:
            value = substitute(poly, {counter: end})
            values.require(at_least(value, type.limits[0]), WRAPS)
            values.require(at_least(Poly.of(type.limits[1]), value), WRAPS)
    if test.op == "!=" and moving:
        values.require(at_least(trips), WRAPS)
    if test.unsigned_long and test.op != "!=":
        low, high = (
            substitute(p, {counter: ZERO}) for p in ((left, right) if rising else (right, left))
        )
        if step != ONE and not rising:
            values.require(at_least(substitute(left, {counter: trips})), WRAPS)
        return _unsigned(trips, "<=" if "=" in test.op else "<", low, high, values)
    return trips


def _until_equal(distance: Poly, step: Poly) -> Poly:
    if len(step.terms) > 1 or distance.divide(step)[1] != ZERO:
        raise NoClosedForm("its counter may step over its bound")
    return quotient(distance, step)


def _unsigned(trips: Poly, op: str, low: Poly, high: Poly, values: Values) -> Poly:
    """A lower end that wrapped below zero is huge, and the loop is then empty."""
    if nonnegative(low):
        return trips
    if not values.is_invariant(low):
        values.require(at_least(low), WRAPS)
        return trips
    enters = Op(op, (as_expr(low, SIZE), as_expr(high, SIZE)), INT)
    return Poly.of(Op("?:", (enters, as_expr(trips), Literal(0, LONG)), LONG))


def runs_at_all(trips: Poly) -> Poly:
    return ONE if nonnegative(trips - 1) else ran(trips)
