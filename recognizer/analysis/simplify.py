"""Shorter forms of bounds and tests, given what earlier tests have shown."""

from collections.abc import Sequence
from itertools import combinations
from math import gcd

from recognizer.analysis.ranges import holds, nonnegative
from recognizer.ir.differences import has_huge_terms
from recognizer.ir.expressions import Expr, Op, as_poly
from recognizer.ir.integers import at_least, connected, hull, margin, negation
from recognizer.ir.polynomial import ZERO, Poly


def simplified(bound: Poly, positive: Sequence[Poly] = ()) -> Poly:
    """The bound less the operands of `min` and `max` that never win, and with the terms that the
    others share taken out. It has the same value wherever the given polynomials are above zero."""

    def change(atom: Expr) -> Expr | Poly:
        if not isinstance(atom, Op) or atom.op not in ("min", "max"):
            return atom
        operands = [simplified(each, positive) for each in _operands(Poly.of(atom), atom.op)]
        if any(has_huge_terms(a - b) for a, b in combinations(operands, 2)):
            return atom
        kept = _contenders(operands, 1 if atom.op == "max" else -1, positive)
        shared = Poly(tuple(term for term in kept[0].terms if all(term in k.terms for k in kept)))
        return shared + hull(atom.op, (each - shared for each in kept))

    return bound.map_atoms(change)


def _operands(poly: Poly, op: str) -> list[Poly]:
    """Those of a `min` of minima, or of a `max` of maxima."""
    if isinstance(poly.atom, Op) and poly.atom.op == op:
        return [each for arg in poly.atom.args for each in _operands(as_poly(arg), op)]
    return [poly]


def _contenders(operands: list[Poly], sign: int, positive: Sequence[Poly]) -> list[Poly]:
    """Less those that another always beats, and those halfway between two others."""
    kept = list(dict.fromkeys(operands))
    for each in list(kept):
        others = [other for other in kept if other != each]
        is_beaten = any(nonnegative((other - each) * sign, positive) for other in others)
        if is_beaten or any(a + b - each * 2 == ZERO for a, b in combinations(others, 2)):
            kept = others
    return kept


def simplified_test(test: Expr, given: Sequence[Expr]) -> Expr | None:
    """A test that means the same once the given ones have passed, or None if it cannot fail."""
    if holds(test, given):
        return None
    if isinstance(test, Op) and test.op == "&&":
        kept: list[Expr] = []
        for part in _parts(test, "&&"):
            kept += filter(None, [simplified_test(part, [*given, *kept])])
        return connected("&&", kept) if kept else None
    if isinstance(test, Op) and test.op == "||":
        ways = [way for way in _parts(test, "||") if not _fails(way, given)] or [test.args[0]]
        found = [simplified_test(way, given) for way in ways]
        return None if None in found else connected("||", dict.fromkeys(filter(None, found)))
    slack = margin(test)
    if slack is None or slack.constant is not None or has_huge_terms(slack):
        return test
    scale = gcd(*(coefficient for atoms, coefficient in slack.terms if atoms))
    return test if scale == 1 else at_least(Poly.sum((m, c // scale) for m, c in slack.terms))


def _parts(test: Expr, op: str) -> list[Expr]:
    if isinstance(test, Op) and test.op == op:
        return [part for arg in test.args for part in _parts(arg, op)]
    return [test]


def _fails(test: Expr, given: Sequence[Expr]) -> bool:
    return any(holds(negation(part), given) for part in _parts(test, "&&"))
