"""Which arrays may overlap, and the tests that tell at run time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from recognizer.analysis.accesses import Access, AccessSet, extent, loads
from recognizer.analysis.aliasing import may_alias
from recognizer.analysis.dependence import Dependences
from recognizer.analysis.paths import always_evaluated
from recognizer.analysis.ranges import first_iteration, highest, is_rectangular
from recognizer.analysis.traps import safeguards
from recognizer.ir.expressions import Element, Expr, Variable
from recognizer.ir.nest import Nest, loops_of, roots
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.printing import PRODUCT, describe_array, print_address, print_c
from recognizer.ir.traversal import counters
from recognizer.transform.legality.refusals import unbounded


@dataclass(frozen=True)
class Overlap:
    """The accesses to two storages that may be the same memory. The first is written."""

    written: Sequence[Access]
    other: Sequence[Access]

    @property
    def names(self) -> tuple[str, str]:
        return describe_array(self.written[0].base), describe_array(self.other[0].base)


def possible_overlaps(
    nest: Nest,
    memory: AccessSet,
    escaping: frozenset[Variable],
    disjoint: Callable[[Expr, Expr], bool],
    strict_aliasing: bool,
) -> list[Overlap]:
    storages = {storage: list(found) for storage, found in memory.by_storage.items()}
    outside = [each.test for each in nest.conditions] + [value for _, value in nest.exit_values]
    vanished = [Access(place, False, nest.body[0], ()) for place in loads(*outside)]
    vanished += [
        Access(v, True, nest.body[0], ()) for v in sorted(nest.induction_variables, key=repr)
    ]
    for access in vanished:
        if access.writes or not any(
            a.place == access.place for a in storages.get(access.storage, ())
        ):
            storages.setdefault(access.storage, []).append(access)

    def reachable(accesses: list[Access]) -> bool:
        place = accesses[0].place
        if any(new and accesses[0].base == new.array for new in (nest.expansion, nest.padding)):
            return False
        return isinstance(place, Element) or place.storage == "global" or place in escaping

    shared = [(s, found) for s, found in storages.items() if reachable(found)]
    overlaps = []
    for index, (storage, accesses) in enumerate(shared):
        for other, others in shared[index + 1 :]:
            first, second = sorted((accesses, others), key=_is_written, reverse=True)
            alike = not strict_aliasing or any(
                may_alias(a.place, b.place) for a in first for b in second
            )
            possible = _is_written(first) and alike and not (storage.is_scalar and other.is_scalar)
            if possible and not disjoint(storage.base, other.base):
                overlaps.append(Overlap(first, second))
    return overlaps


def _is_written(accesses: list[Access]) -> bool:
    return any(access.writes for access in accesses)


def spans(accesses: Sequence[Access], dependences: Dependences) -> list[str]:
    """Expressions for the addresses that the accesses, which are to one storage, stay within."""
    memory = dependences.memory
    if not all(is_rectangular(a.loops) for a in accesses) and (
        whole := _hull(accesses, dependences)
    ):
        return [_span(*whole)]
    found = (
        f"RECOGNIZE_SPAN({print_c(access.base)}, 1, 0, 1, 0)"
        if isinstance(access.place, Variable)
        else _span(*box(access, memory))
        for access in accesses
    )
    return list(dict.fromkeys(found))


def range_span(base: Expr, offset: Poly, count: Poly) -> str:
    """The same for elements that lie side by side.

    The offset is added to a plain pointer, since as a subscript it might leave its row.
    """
    first, sides = _spelled(Poly.of(base), [(count, ONE)])
    return _span(first if offset == ZERO else f"{first} + {print_c(offset, PRODUCT)}", sides)


def _span(first: str, sides: list[str]) -> str:
    span = f"RECOGNIZE_SPAN({first}, {sides[0]}, {sides[1]})"
    for side in sides[2:]:
        span = f"recognize_widen({span}, sizeof *({first}), {side})"
    return span


def _hull(accesses: Sequence[Access], dependences: Dependences) -> tuple[str, list[str]] | None:
    """As `box`, but by subscripts: a box of a triangle's loops would reach far past the matrix."""
    layout, base = dependences.layout(accesses[0].storage), accesses[0].base
    if counters(base) or not all(a in layout.subscripts and a.offset != ZERO for a in accesses):
        return None
    corner, sides = Poly.of(base), []
    for dimension, stride in enumerate(layout.strides):
        if not (ends := extent({a: layout.subscripts[a][dimension] for a in accesses})):
            return None
        corner += ends[0] * stride
        sides.append((ends[1], stride))
    for access in accesses:
        require_evaluable(access, dependences.memory, corner, *(p for side in sides for p in side))
    return _spelled(corner, sides)


def _spelled(first: Poly, sides: list[tuple[Poly, Poly]]) -> tuple[str, list[str]]:
    sides = sides + [(ONE, ZERO)] * (2 - len(sides))
    return print_address(first), [f"{print_c(count)}, {print_c(stride)}" for count, stride in sides]


def box(access: Access, memory: AccessSet) -> tuple[str, list[str]]:
    """An element's first address, and "count, stride" for two or more dimensions."""
    strides = memory.strides(access)
    if strides is None or counters(access.base) or not isinstance(access.place, Element):
        raise unbounded(access)
    sides: list[tuple[Poly, Poly]] = []
    for loop, stride in strides.items():
        most = highest(loop.trips, access.loops[: access.loops.index(loop)])
        if most is None:
            raise unbounded(access)
        sides.append((most, stride))
    require_evaluable(access, memory, access.place.address, *(most for most, _ in sides))
    return _spelled(first_iteration(access.place.address, access.loops), sides)


def require_evaluable(access: Access, memory: AccessSet, *parts: Poly) -> None:
    """A guard may not load what only some runs of the original would have."""
    certain = loops_of(access.context) == access.context and any(
        access.place in always_evaluated(root) for root in roots(access.node)
    )
    if not certain and access in memory.accesses and safeguards(parts, memory.body) != []:
        raise unbounded(access)
