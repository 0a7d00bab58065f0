"""Polynomials whose terms may be far larger than their value, as with timestamps and sentinels."""

from itertools import combinations
from math import gcd

from recognizer.ir.expressions import Call, Element, Expr, Op, Variable, as_poly
from recognizer.ir.polynomial import Poly, Term
from recognizer.ir.traversal import known_value

_HUGE = 1 << 48


def has_huge_terms(poly: Poly) -> bool:
    """Whether its terms may overflow a `long` where the source did not.

    It may stand for `(to - from) * rate`, or for a difference of unsigned numbers around 2^63.
    """
    return any(
        gcd(a, b) > 1 or set(one) & set(other) or (a * b < 0 and other and not one[0].type.signed)
        for (one, a), (other, b) in _pairs(poly)
    )


def is_wide_difference(poly: Poly) -> bool:
    """Whether it holds `high - low`, which overflows if `low` is a sentinel such as `LONG_MIN`."""
    return any(one[1] * other[1] < 0 for one, other in _pairs(poly))


def _pairs(poly: Poly) -> list[tuple[Term, Term]]:
    """The pairs of terms in which each has a possibly huge factor that the other lacks."""
    huge = {
        (atoms, scale): {*filter(_may_be_huge, atoms), *[scale] * (abs(scale) >= _HUGE)}
        for atoms, scale in poly.terms
    }
    terms = [term for term in poly.terms if huge[term]]
    return [(a, b) for a, b in combinations(terms, 2) if huge[a] - huge[b] and huge[b] - huge[a]]


def _may_be_huge(atom: Expr) -> bool:
    """Counters, and the sizes of arrays and containers, are never huge."""
    if atom.type.kind != "integer" or atom.type.bits < 64:
        return False
    if (value := known_value(atom)) is not None:
        return abs(value) >= _HUGE
    match atom:
        case Op("min" | "max" | "?:", (*_, a, b)):
            return any(_may_be_huge(part) for side in (a, b) for part in as_poly(side).atoms)
        case Variable(key=key):
            return key > 0
    return isinstance(atom, Element | Call)
