"""Splitting flat offsets such as `i * lda + j` into subscripts, which isl can reason about."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import gcd

from recognizer.analysis.accesses import Access, AccessSet, Storage, extent
from recognizer.analysis.ranges import common_trips, lowest, nonnegative
from recognizer.analysis.simplify import simplified
from recognizer.ir.expressions import Expr, Extent, Literal, Op, as_expr, is_fixed_size
from recognizer.ir.integers import at_least, connected
from recognizer.ir.nest import Loop
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.traversal import counters
from recognizer.ir.types import INT, LONG

_Strides = Mapping[Access, Mapping[Loop, Poly]]
_Dimensions = list[tuple[Poly, Poly]]
"""The stride and the width of each."""
_MOST_DIMENSIONS = 4


@dataclass(frozen=True)
class Layout:
    """Two accesses meet only where their subscripts are equal, provided that the test holds."""

    subscripts: Mapping[Access, tuple[Poly, ...]]
    """Accesses that are missing here may meet any other."""
    test: Expr | None = None
    strides: tuple[Poly, ...] = ()
    """One for each subscript, but for the row of a table."""
    requires: tuple[Expr, ...] = ()
    """Further tests, in order."""
    is_exact: bool = True
    """Whether equal subscripts mean one element, rather than one block."""


def layout_of(memory: AccessSet, storage: Storage) -> Layout:
    strides = {a: s for a in memory.by_storage[storage] if (s := memory.strides(a)) is not None}
    basis = _basis(strides)
    split = {access: _split(access, steps, basis) for access, steps in strides.items()}
    found = {access: parts for access, parts in split.items() if parts is not None}
    test = None
    if len(basis) > 1 and not _declared_so(found, basis):
        widths = [_width(found, dimension) for dimension in range(len(basis))]
        if len(basis) > _MOST_DIMENSIONS or None in widths:
            return Layout({})
        # Only a loop around every access is sure to run whenever two of them meet.
        positive = common_trips(access.loops for access in found)
        dimensions = [(s, simplified(w, positive)) for s, w in zip(basis, widths, strict=True) if w]
        test = _distinct(_merged(_with_fields(dimensions, found)), positive)
    subscripts = {a: (*a.row_subscripts, *parts) for a, parts in found.items()}
    return Layout(subscripts, test, tuple(basis))


def _basis(strides: _Strides) -> list[Poly]:
    """The strides of the dimensions, from the longest polynomial down to 1."""
    scales: dict[Poly, int] = defaultdict(int)
    for steps in strides.values():
        for loop, stride in steps.items():
            if stride.constant is None:
                scale = gcd(*(c for _, c in stride.terms)) * (1 if stride.terms[0][1] > 0 else -1)
                unit = stride.divide(Poly.of(scale))[0]
                scales[unit] = gcd(scales[unit], scale)
            elif abs(stride.constant) == 1 and loop.trips.constant is None:
                # A literal row length: nothing says that a row of run-time size stays within it.
                lengths = (abs(other.constant or 0) for other in steps.values())
                if (wider := [n for n in lengths if n > 1]) and not counters(loop.trips):
                    scales[ONE] = min(*wider, scales[ONE] or max(wider))
    for unit in scales.keys() - {ONE}:  # rows taken two at a time are still rows
        rows = (access.offset.divide(Poly(unit.terms[:1]))[0] for access in strides)
        scales[unit] = gcd(scales[unit], *(scale for row in rows for _, scale in row.terms))
    basis = [ONE]
    for unit in sorted(scales, key=lambda p: (len(p.terms[0][0]), len(p.terms), repr(p))):
        stride = unit * scales[unit]
        if unit == ONE or any(part.constant is None for part in _digits(stride, basis)):
            basis.insert(0, stride)
    return basis


def _digits(poly: Poly, basis: Sequence[Poly]) -> list[Poly]:
    digits = []
    for stride in basis:
        digits.append(poly.divide(Poly(stride.terms[:1]))[0])
        if stride.constant and poly.constant_term > 0 and poly.constant_term % stride.constant:
            digits[-1] += poly.constant_term // stride.constant
        poly -= digits[-1] * stride
    return digits


def _split(
    access: Access, steps: Mapping[Loop, Poly], basis: Sequence[Poly]
) -> tuple[Poly, ...] | None:
    moving, start = [ZERO] * len(basis), access.offset
    for loop, stride in steps.items():
        digits = _digits(stride, basis)
        if any(digit.constant is None for digit in digits):
            return None
        moving = [part + digit * loop.counter for part, digit in zip(moving, digits, strict=True)]
        start -= stride * loop.counter
    # Split the lowest address, not the first: `i * n + (n - 1 - t)` lies in row i, not i + 1.
    lows = [lowest(part, access.loops) or ZERO for part in moving]
    corner = sum((low * stride for low, stride in zip(lows, basis, strict=True)), start)
    fixed = _digits(corner, basis)
    return tuple(part - low + at for part, low, at in zip(moving, lows, fixed, strict=True))


def _declared_so(found: Mapping[Access, tuple[Poly, ...]], basis: Sequence[Poly]) -> bool:
    """Whether these are an array's own dimensions, which C forbids a subscript to leave."""
    extents = {atom for stride in basis for atom in stride.atoms}
    declared = all(isinstance(atom, Extent) or is_fixed_size(atom) for atom in extents)
    plain = all(len(stride.terms) == 1 and stride.atoms for stride in basis[:-1])
    if not (declared and plain and all(extents <= set(a.offset.atoms) for a in found)):
        return False
    return len({stride.terms[0][0] for stride in basis}) == len(basis)


def _width(found: Mapping[Access, tuple[Poly, ...]], dimension: int) -> Poly | None:
    """How many values a subscript ranges over in all the accesses together."""
    ends = extent({access: parts[dimension] for access, parts in found.items()})
    return ends[1] if ends else None


def _with_fields(dimensions: _Dimensions, found: Mapping[Access, tuple[Poly, ...]]) -> _Dimensions:
    """Offsets such as the 0, `w` and `2 * w` of a record's fields, as a dimension of their own.

    This is done if the last subscript fills its row without them, and so with them must leave it.
    """
    offsets = {
        access: Poly.sum(term for term in parts[-1].terms if term[0] and not counters(*term[0]))
        for access, parts in found.items()
    }
    first = next(iter(offsets.values()))
    terms = [term for each in offsets.values() for term in (each - first).terms]
    if len({monomial for monomial, _ in terms}) != 1:
        return dimensions
    step = gcd(*(scale for _, scale in terms))
    fields = [0, *(scale // step for _, scale in terms)]
    ends = extent({access: parts[-1] - offsets[access] for access, parts in found.items()})
    if ends is None or all(stride != ends[1] for stride, _ in dimensions[:-1]):
        return dimensions
    field = Poly(((terms[0][0], step),)), Poly.of(max(fields) - min(fields) + 1)
    return [field, *dimensions[:-1], (ONE, ends[1])]


def _merged(dimensions: _Dimensions) -> _Dimensions:
    """Two dimensions are one if a step along the outer is a whole run along the inner."""
    for (a, outer), (b, inner) in permutations(enumerate(dimensions), 2):
        if outer[0] == inner[0] * inner[1] and inner[1] != ONE:
            both = inner[0], inner[1] * outer[1]
            rest = ((at, each) for at, each in enumerate(dimensions) if at != a)
            return _merged([both if at == b else each for at, each in rest])
    return dimensions


def _distinct(dimensions: _Dimensions, positive: list[Poly]) -> Expr | None:
    """A test that each stride clears all that the dimensions within it cover."""
    spread = [(stride, width) for stride, width in dimensions if width != ONE]
    if len(spread) == 1 and not nonnegative(spread[0][0] - 1, positive):
        return Op("!=", (as_expr(spread[0][0]), Literal(0, LONG)), INT)
    orders: list[Expr] = []
    for order in permutations(reversed(spread)):
        if any(stride == ONE for stride, _ in order[1:]):
            continue
        covered, tests = ONE, []
        for stride, width in order:
            if not nonnegative(stride - covered, positive):
                tests.append(at_least(stride, covered))
            covered += stride * (width - 1)
        if not tests:
            return None
        orders.append(connected("&&", tests))
    return connected("||", orders)
