"""Integer polynomials, the closed form of every index, bound and address."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from recognizer import limits
from recognizer.ir.frozen import node

if TYPE_CHECKING:
    from recognizer.ir.expressions import Expr

Monomial = tuple["Expr", ...]


@lru_cache(maxsize=1 << 14)
def _order(atom: Expr) -> str:
    return repr(atom)


@node
class Poly:
    """A sum of products of atoms, in a canonical order: equal polynomials compare equal.

    An atom is any expression that is not itself a sum or a product. An address is a polynomial
    with one pointer atom, its base; the rest counts elements.
    """

    terms: tuple[tuple[Monomial, int], ...] = ()

    @staticmethod
    def of(value: int | Expr | Poly) -> Poly:
        if isinstance(value, Poly):
            return value
        if isinstance(value, int):
            return Poly((((), value),) if value else ())
        return Poly((((value,), 1),))

    @staticmethod
    def sum(terms: Iterable[tuple[Monomial, int]]) -> Poly:
        total: dict[Monomial, int] = {}
        for atoms, coefficient in terms:
            monomial = atoms if len(atoms) < 2 else tuple(sorted(atoms, key=_order))
            total[monomial] = total.get(monomial, 0) + coefficient
        kept = [term for term in total.items() if term[1]]
        if len(kept) > 1:
            kept.sort(key=lambda term: (-len(term[0]), *map(_order, term[0])))
        return Poly(tuple(kept))

    def __add__(self, other: int | Expr | Poly) -> Poly:
        return Poly.sum(self.terms + Poly.of(other).terms)

    def __neg__(self) -> Poly:
        return Poly(tuple((monomial, -coefficient) for monomial, coefficient in self.terms))

    def __sub__(self, other: int | Expr | Poly) -> Poly:
        return self + -Poly.of(other)

    def __mul__(self, other: int | Expr | Poly) -> Poly:
        right = Poly.of(other).terms
        if len(self.terms) * len(right) > limits.POLYNOMIAL_TERMS:
            raise limits.TooComplex(f"an index has more than {limits.POLYNOMIAL_TERMS:,} terms")
        return Poly.sum((a + b, x * y) for a, x in self.terms for b, y in right)

    @property
    def constant(self) -> int | None:
        """The value, if there are no atoms."""
        return None if self.atoms else self.constant_term

    @property
    def constant_term(self) -> int:
        return sum(coefficient for monomial, coefficient in self.terms if not monomial)

    @cached_property
    def atoms(self) -> tuple[Expr, ...]:
        return tuple(dict.fromkeys(atom for monomial, _ in self.terms for atom in monomial))

    @property
    def atom(self) -> Expr | None:
        """The atom, if the polynomial is just that."""
        match self.terms:
            case (((atom,), 1),):
                return atom
        return None

    @property
    def base(self) -> Expr | None:
        """The pointer that an address starts from."""
        match [term for term in self.terms if any(a.type.kind == "pointer" for a in term[0])]:
            case [((pointer,), 1)]:
                return pointer
        return None

    def divide(self, divisor: Poly) -> tuple[Poly, Poly]:
        """The quotient and the remainder by one term: what it divides, and what it does not."""
        ((factors, scale),) = divisor.terms
        if not all(factor in self.atoms for factor in factors):
            return ZERO, self
        needed = Counter(factors)
        quotient = Poly.sum(
            (tuple((Counter(monomial) - needed).elements()), coefficient // scale)
            for monomial, coefficient in self.terms
            if coefficient % scale == 0 and needed <= Counter(monomial)
        )
        return quotient, self - quotient * divisor

    def coefficient(self, atom: Expr) -> Poly:
        return self.divide(Poly.of(atom))[0]

    def map_atoms(self, replace: Callable[[Expr], Poly]) -> Poly:
        values = {atom: replace(atom) for atom in self.atoms}
        if all(value.atom is atom for atom, value in values.items()):
            return self
        terms: list[tuple[Monomial, int]] = []
        for monomial, coefficient in self.terms:
            product = Poly.of(coefficient)
            for atom in monomial:
                product *= values[atom]
            terms += product.terms
        return Poly.sum(terms)


ZERO = Poly()
ONE = Poly.of(1)
