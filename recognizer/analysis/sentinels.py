"""A bound such as `LONG_MAX` is a sentinel for "no limit", and arithmetic on it overflows."""

from recognizer.ir.expressions import (
    Expr,
    Extent,
    Literal,
    Op,
    Variable,
    as_expr,
    as_poly,
    cast,
    is_property,
)
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import counters, fixed_value
from recognizer.ir.types import INT, LONG

TOO_LARGE = "a limit is too large"
_MODERATE = 1 << 61


def moderate_limits(trips: Poly) -> list[Expr]:
    """Tests that computing the trips cannot overflow, for a loop that may end before its bound."""
    if counters(trips):
        return []
    if isinstance(trips.atom, Op) and trips.atom.op == "/":
        return moderate_limits(as_poly(trips.atom.args[0]))
    if (trips - min(trips.constant_term, 0)).atom:
        return []
    tests: list[Expr] = []
    for atom in wide_atoms(trips):
        op, sign = ("<=", 1) if trips.coefficient(atom).terms[0][1] > 0 else (">=", -1)
        tests.append(Op(op, (as_expr(Poly.of(atom)), Literal(sign * _MODERATE, LONG)), INT))
    return tests


def fits_an_int(value: Expr) -> Expr:
    return Op("==", (cast(cast(value, INT), value.type), value), INT)


def wide_atoms(poly: Poly) -> list[Expr]:
    """Those that may be sentinels."""
    return list(filter(_is_wide, poly.atoms))


def _is_wide(atom: Expr) -> bool:
    """The length of an array is none, and nor is a subscript that a guard has found."""
    is_derived = isinstance(atom, Op) and atom.op in ("size", "-", "/", "min", "max")
    is_derived |= is_property(atom)
    is_derived |= isinstance(atom, Extent) or (isinstance(atom, Variable) and atom.key == 0)
    is_small = (value := fixed_value(atom)) is not None and abs(value) < _MODERATE
    return atom.type.kind == "integer" and atom.type.bits == 64 and not (is_derived or is_small)
