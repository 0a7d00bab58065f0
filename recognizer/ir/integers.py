"""Integer operations that are not polynomial, as atoms in one canonical form each."""

from collections.abc import Iterable
from functools import partial, reduce

from recognizer.ir.differences import has_huge_terms
from recognizer.ir.expressions import COMPARISONS, OPPOSITES, Expr, Literal, Op, as_expr, as_poly
from recognizer.ir.frozen import memoized
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.types import INT, LONG, Type


def at_least(left: Poly, right: Poly | int = 0) -> Expr:
    """The test `left >= right`, with the terms moved to where they read best."""
    difference = left - right
    op = ">="
    if difference.constant_term < 0:
        op, difference = ">", difference + 1
    if has_huge_terms(difference):  # either side alone might overflow
        return Op(op, (as_expr(difference), as_expr(ZERO)), INT)
    above = Poly.sum(term for term in difference.terms if term[1] > 0)
    below = above - difference
    if above.constant is not None:
        op, above, below = COMPARISONS[op], below, above
    return Op(op, (as_expr(above), as_expr(below)), INT)


def is_positive(poly: Poly) -> Expr:
    """The test `poly > 0`, without the rounding that a number of trips may have."""
    match poly.terms:
        case (((Op("/", (numerator, Literal(int(divisor)))),), scale),) if min(divisor, scale) > 0:
            return at_least(as_poly(numerator), divisor)
    return at_least(poly, 1)


def negation(test: Expr) -> Expr:
    match test:
        case Op("!", (inner,)):
            return inner
        case Op("==" | "!=" as op, args):
            return Op(OPPOSITES[op], args, INT)
    slack = margin(test)
    return Op("!", (test,), INT) if slack is None else at_least(-slack, 1)


def connected(op: str, tests: Iterable[Expr]) -> Expr:
    """One or more tests, with `&&` or `||` between them."""
    return reduce(lambda left, right: Op(op, (left, right), INT), tests)


def conjuncts(test: Expr, holds: bool) -> list[Expr]:
    """Tests that all hold exactly when this one comes out as given."""
    match as_poly(test).atom if test.type.is_index else test:
        case Op("&&" | "||" as op, parts) if (op == "&&") == holds:
            return [each for part in parts for each in conjuncts(part, holds)]
        case Op("!", (inner,)):
            return conjuncts(inner, not holds)
    return [test if holds else negation(test)]


@memoized
def margin(test: Expr) -> Poly | None:
    """For an ordering of signed integers, what is at least zero exactly when it holds."""
    match test:
        case Op("<" | "<=" | ">" | ">=" as op, (left, right)) if all(
            side.type.kind == "integer" and (side.type.signed or side.type.wraps)
            for side in (left, right)
        ):
            difference = as_poly(left) - as_poly(right)
            return (difference if ">" in op else -difference) - (len(op) == 1)
    return None


def quotient(numerator: Poly, denominator: Poly) -> Poly:
    """Division as C does it, toward zero."""
    if len(denominator.terms) == 1:
        exact, remainder = numerator.divide(denominator)
        if remainder == ZERO:
            return exact
    a, b = numerator.constant, denominator.constant
    if a is not None and b:
        return Poly.of(abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1))
    for atom in numerator.atoms if b and b > 0 else ():
        match atom:
            case Op("/", (whole, Literal(int(step))), Type(signed=True)) if b and step % b == 0:
                if numerator == as_poly(whole) - Poly.of(atom) * step:  # it is a remainder
                    return quotient(as_poly(whole), denominator) - Poly.of(atom) * (step // b)
    return Poly.of(Op("/", (as_expr(numerator), as_expr(denominator)), LONG))


def steps_to_cover(distance: Poly, step: Poly) -> Poly:
    """The division rounded up, for a positive step. It is positive only if the distance is."""
    if len(step.terms) == 1 and distance.divide(step)[1] == ZERO:
        return quotient(distance, step)
    return quotient(distance + step - 1, step)


def extreme(op: str, left: Poly, right: Poly) -> Poly:
    """The `min` or the `max`."""
    if (gap := (left - right).constant) is not None:
        return left if (gap < 0) == (op == "min") else right
    return Poly.of(Op(op, tuple(sorted(map(as_expr, (left, right)), key=repr)), LONG))


def hull(op: str, polys: Iterable[Poly]) -> Poly:
    """The `min` or the `max` of one or more."""
    kept: list[Poly] = []
    for poly in polys:
        near = [other for other in kept if (other - poly).constant is not None]
        kept = [other for other in kept if other not in near] + [
            extreme(op, poly, [*near, poly][0])
        ]
    return reduce(partial(extreme, op), kept)


def least_of(poly: Poly) -> list[Poly]:
    """The polynomials of which this one is the minimum; itself, if it is no minimum."""
    for monomial, coefficient in poly.terms:
        match monomial, coefficient:
            case ((Op("min", args) as atom,), 1) | ((Op("max", args) as atom,), -1):
                rest = poly - Poly.of(atom) * coefficient
                return [p for arg in args for p in least_of(rest + as_poly(arg) * coefficient)]
    return [poly]


def ran(trips: Poly) -> Poly:
    """One if a loop of this many trips runs at all, and otherwise zero."""
    if trips.constant is not None:
        return ONE if trips.constant > 0 else ZERO
    return Poly.of(Op("ran", (as_expr(trips),), LONG))


def trips_tested(atom: Expr) -> Poly | None:
    """The inverse of `ran`."""
    return as_poly(atom.args[0]) if isinstance(atom, Op) and atom.op == "ran" else None


def without_repeats(poly: Poly) -> Poly:
    """The polynomial with each `ran` to the first power only."""
    return Poly.sum(
        (tuple(a for i, a in enumerate(atoms) if not (trips_tested(a) and a in atoms[:i])), scale)
        for atoms, scale in poly.terms
    )
