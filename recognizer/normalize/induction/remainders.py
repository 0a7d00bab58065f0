"""What an unrolled loop leaves over: `n & 3` and its like as quotients, and tests of that number.

After a loop of `n / 4` trips, `n - 4 * (n / 4)` has four possible values. The executor tries each,
so that `if (i < n)`, `if (n & 2)` and `switch (n % 4)` all end as one chain of cases.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from recognizer.analysis.ranges import nonnegative
from recognizer.ir import nest as ir
from recognizer.ir import statements as source
from recognizer.ir.expressions import (
    Expr,
    Index,
    Literal,
    Member,
    Named,
    Op,
    Variable,
    as_expr,
    as_poly,
)
from recognizer.ir.integers import margin, quotient, trips_tested
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.traversal import fixed_value, substitute, walk
from recognizer.ir.types import INT, LONG, Type
from recognizer.normalize.prepare.obstacles import obstacle

_WIDEST_STEP = 128
_MOST_CASES = 32
_COMPARE: dict[str, Callable[[int, int], bool]] = {"==": operator.eq, "!=": operator.ne}
_COMPARE |= {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def sizes_in(block: source.Block) -> frozenset[Expr]:
    """The variables and members behind the loops' tests, and those computed from them alone.

    There are none unless the block may have a remainder.
    """
    if not _may_have_remainder(block):
        return frozenset()
    stores = (e.args for e in source.expressions(block) if isinstance(e, Op) and e.op == "=")
    flows = [(target, named_in(value)) for target, value in stores if target.type.is_index]
    found = set().union(*(named_in(each.test) for each in source.all_loops(block)))
    while more := set().union(*(used for target, used in flows if target in found)) - found:
        found |= more
    return frozenset(found).union(target for target, used in flows if used <= found)


def named_in(value: Expr) -> set[Expr]:
    return {each for each in walk(value) if isinstance(each, Variable | Member)}


def _may_have_remainder(block: source.Block) -> bool:
    """Whether a loop or a test follows some loop."""
    inner = (part for each in source.statements(block) for part in source.blocks(each))
    return any(
        isinstance(later, source.LoopStmt | source.If)
        for part in (block, *inner)
        for at, each in enumerate(part)
        if isinstance(each, source.LoopStmt)
        for later in part[at + 1 :]
    )


def is_plain_branch(statement: source.Statement) -> bool:
    """Whether it is an `if` with no loop in it, and nothing that lacks a normal form."""
    inside = source.statements((statement,))
    is_plain = not any(isinstance(each, source.LoopStmt) or obstacle(each) for each in inside)
    return isinstance(statement, source.If) and is_plain


def unsigned_sides(test: Expr) -> list[Poly]:
    """The operands of its orderings that would wrap around if they were below zero."""
    orderings = (e for e in walk(test) if isinstance(e, Op) and e.op in ("<", "<=", ">", ">="))
    sides = (side for each in orderings if margin(each) is None for side in each.args)
    return [as_poly(side) for side in sides if side.type.kind == "integer"]


def by_quotients(op: str, value: Poly, operand: Expr, type: Type) -> Poly | None:
    """A mask, a shift or an unsigned division by a small constant, for a value of 0 or more."""

    def rounded(step: int) -> Poly:
        return quotient(value, Poly.of(step)) * step

    match op, _bits(operand):
        case ">>", int(shift) if 0 < shift < _WIDEST_STEP.bit_length():
            return quotient(value, Poly.of(1 << shift))
        case "/" | "%", int(step) if 1 < step <= _WIDEST_STEP and not type.signed:
            return quotient(value, Poly.of(step)) if op == "/" else value - rounded(step)
        case "&", int(mask) if 0 < (low := mask & -mask) <= _WIDEST_STEP:
            high = mask % (1 << type.bits) + low
            if high.bit_count() == 1:  # the mask is one run of bits
                is_top = high > min(type.limits[1], LONG.limits[1])
                return rounded(low) if is_top else rounded(low) - rounded(high)
    return None


def _bits(node: Expr) -> int | None:
    """`fixed_value`, also where a mask wraps around in its type."""
    match node:
        case Named(_, inner, varies=False):
            return _bits(inner)
        case Op("~" | "neg" | "cast" as op, (inner,)) if node.type.bits >= INT.bits:
            if inner.type.kind == "integer" and (value := _bits(inner)) is not None:
                lowest = node.type.limits[0]
                value = {"~": ~value, "neg": -value}.get(op, value)
                return (value - lowest) % (1 << node.type.bits) + lowest
    return fixed_value(node)


@dataclass(frozen=True)
class Remainder:
    """What is left of `whole`, which is not negative, after `whole / step` full steps."""

    whole: Poly
    step: int
    steps: Op
    """`whole / step`."""

    @staticmethod
    def after(body: Sequence[ir.Node]) -> "Remainder | None":
        trips = [ZERO, *(node.trips for node in body if isinstance(node, ir.Loop))][-1]
        match [atom for atom in trips.atoms if trips.coefficient(atom) == ONE]:
            case [Op("/", (whole, Literal(int(step)))) as steps] if 1 < step <= _MOST_CASES:
                return Remainder(as_poly(whole), step, steps)
        return None

    @property
    def value(self) -> Poly:
        return self.whole - Poly.of(self.steps) * self.step

    def simplified(self, poly: Poly) -> Poly:
        """Without the factors that tell whether a number of trips is negative, where none is."""
        tested = ((atom, trips_tested(atom)) for atom in walk(poly))
        sure = (atom for atom, n in tested if n and nonnegative(n - 1, [self.whole + 1]))
        return substitute(poly, dict.fromkeys(sure, ONE))

    def outcome(self, test: Expr, left: int) -> bool | None:
        """The value of a test when so many are left, if it depends on nothing else.

        The sides of an unsigned comparison are taken to be at least zero.
        """
        match test.poly.atom if isinstance(test, Index) else test:
            case Op("!", (inner,)):
                return None if (way := self.outcome(inner, left)) is None else not way
            case Op("&&" | "||" as op, parts):
                ways = [self.outcome(each, left) for each in parts]
                return None if None in ways else all(ways) if op == "&&" else any(ways)
            case Op(op, (one, other)) if op in _COMPARE and one.type.is_index:
                gap = self._constant(as_poly(one) - as_poly(other), left)
                return None if gap is None else _COMPARE[op](gap, 0)
        number = self._constant(as_poly(test), left) if test.type.kind == "integer" else None
        return None if number is None else number != 0

    def _constant(self, poly: Poly, left: int) -> int | None:
        def by_trips(atom: Expr) -> Expr | Poly:
            match atom:
                case Op("/", (whole, Literal(int(part)))) if part > 0 and self.step % part == 0:
                    if as_poly(whole) == self.whole:
                        return Poly.of(self.steps) * (self.step // part) + left // part
            return atom

        poly = self.simplified(poly).map_atoms(by_trips)
        times = -(poly.coefficient(self.steps).constant or 0) // self.step
        return (poly - (self.value - left) * times).constant


def cases(count: Poly, bodies: Sequence[ir.Body], span: source.Span) -> ir.Body:
    """The tests that run `bodies[count]`. The last `else` is for zero."""
    chain = bodies[0]
    for number in reversed(range(1, len(bodies))):
        test = Op("==", (as_expr(count), Literal(number, LONG)), INT)
        chain = (ir.Branch(test, bodies[number], chain, span),)
    return chain


def by_count(count: Poly, values: Sequence[Poly]) -> Poly | None:
    """`values[count]` as a polynomial, if they go up in equal steps."""
    step = values[1] - values[0]
    is_linear = all(each == values[0] + step * number for number, each in enumerate(values))
    return values[0] + step * count if is_linear else None
