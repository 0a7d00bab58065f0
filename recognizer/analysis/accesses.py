"""What a nest reads and writes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from recognizer.ir.expressions import Counter, Element, Expr, Variable, address_of
from recognizer.ir.nest import Assign, Body, Context, Loop, Node, Opaque, Place, loops_of, nodes
from recognizer.ir.nest import roots as roots_of
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters, substitution, walk

ROW = Counter(0)
"""Stands for the row in the base of a row table."""


@dataclass(frozen=True)
class Storage:
    """Memory that is told apart by name: a scalar, or all that lies at offsets from one base.

    A base that changes with one loop, as `a[i]` does in `a[i][j]` with `double **a`, makes a row
    table. Whether two storages overlap is a question for alias analysis.
    """

    base: Expr
    rows: Poly | None = None
    is_scalar: bool = False


@dataclass(frozen=True, eq=False)
class Access:
    place: Place
    writes: bool
    node: Node
    context: Context

    @property
    def loops(self) -> tuple[Loop, ...]:
        return loops_of(self.context)

    @cached_property
    def base(self) -> Expr:
        if isinstance(self.place, Variable):
            return address_of(self.place)
        return self.place.address.base or address_of(self.place)

    @property
    def offset(self) -> Poly:
        if isinstance(self.place, Element) and self.place.address.base:
            return self.place.address - self.base
        return ZERO

    @cached_property
    def row_loop(self) -> Loop | None:
        """The one loop that picks the base, in a row table."""
        used = counters(self.base)
        match [loop for loop in self.loops if loop.counter in used]:
            case [loop] if not counters(loop.trips):
                return loop
        return None

    @cached_property
    def storage(self) -> Storage:
        if loop := self.row_loop:
            return Storage(substitution({loop.counter: ROW})(self.base), loop.trips)
        return Storage(self.base, is_scalar=isinstance(self.place, Variable))


def loads(*roots: Expr | Poly) -> Iterator[Place]:
    """The scalar variables and elements whose values the expressions use."""
    for node in walk(*roots):
        if isinstance(node, Variable | Element) and node.type.is_scalar:
            yield node


def accesses_of(node: Node, context: Context) -> list[Access]:
    """A node's own accesses, reads first."""
    reads: Sequence[Place]
    writes: Sequence[Place]
    match node:
        case Assign(target, value):
            address = [target.address] if isinstance(target, Element) else []
            reads, writes = list(loads(value, *address)), [target]
        case Opaque():
            reads, writes = (sorted(each, key=repr) for each in (node.reads, node.writes))
        case _:
            reads, writes = list(loads(*roots_of(node))), []
    return [
        Access(place, writing, node, context)
        for places, writing in ((reads, False), (writes, True))
        for place in dict.fromkeys(places)
    ]


class Memory:
    """The accesses of a body, in the order of its text."""

    def __init__(self, body: Body) -> None:
        self.accesses = [a for node, context in nodes(body) for a in accesses_of(node, context)]
        self.by_storage: dict[Storage, list[Access]] = defaultdict(list)
        for access in self.accesses:
            self.by_storage[access.storage].append(access)
        self.written = list(dict.fromkeys(a.storage for a in self.accesses if a.writes))
        self._changing = {a.place for storage in self.written for a in self.by_storage[storage]}
        self._bases = {storage.base for storage in self.written}

    def changes(self, *roots: Expr | Poly) -> bool:
        """Whether the expressions read something that the body writes under the same name."""
        return any(
            place in self._changing
            or (isinstance(place, Element) and place.address.base in self._bases)
            for place in loads(*roots)
        )

    def strides(self, access: Access) -> dict[Loop, Poly] | None:
        """How far the offset moves with each loop, if those distances are all fixed."""
        found: dict[Loop, Poly] = {}
        rest = access.offset
        for loop in access.loops:
            stride, rest = rest.divide(Poly.of(loop.counter))
            if stride != ZERO:
                found[loop] = stride
        own = {loop.counter for loop in access.loops}
        if access.row_loop is None and counters(access.base):
            return None
        if self.changes(access.base, access.offset) or own & counters(rest, *found.values()):
            return None
        return found
