"""Integer values whose closed forms could overflow a `long` are printed in unsigned arithmetic.

The normal form multiplies `(end - start) * rate` out, and takes a hash that wraps around as signed.
Such a polynomial is right modulo 2 to the 64th, but its terms may be out of range.
"""

from functools import reduce
from math import prod

from recognizer.ir.expressions import Expr, Index, Literal, Op, cast
from recognizer.ir.polynomial import Monomial, Poly
from recognizer.ir.traversal import rewrite
from recognizer.ir.types import LONG, SIZE


def without_overflow(value: Expr) -> Expr:
    def change(node: Expr) -> Expr:
        if isinstance(node, Index) and _may_overflow(node):
            return cast(_unsigned(node.poly), node.type)
        return node

    return rewrite(value, change)


def _may_overflow(node: Index) -> bool:
    terms = node.poly.terms
    if node.type.kind != "integer" or any(a.type.kind != "integer" for a in node.poly.atoms):
        return False
    operations = len(terms) - 1 + sum(len(m) - (abs(c) == 1) for m, c in terms if m)
    if operations <= node.type.signed:  # the result of a signed operation is known to fit
        return False
    most = (abs(scale) * prod(atom.type.limits[1] for atom in atoms) for atoms, scale in terms)
    return sum(most) > LONG.limits[1]


def _unsigned(poly: Poly) -> Expr:
    (first, scale), *rest = sorted(poly.terms, key=lambda term: term[1] < 0)
    total = _product(first, scale % (1 << 64))
    for atoms, scale in rest:
        total = Op(
            "+" if scale > 0 else "-", (total, _product(atoms, abs(scale) % (1 << 64))), SIZE
        )
    return total


def _product(atoms: Monomial, scale: int) -> Expr:
    number: list[Expr] = [Literal(scale, SIZE)] if scale != 1 or not atoms else []
    factors = [*number, *(cast(atom, SIZE) for atom in atoms)]
    return reduce(lambda left, right: Op("*", (left, right), SIZE), factors)
