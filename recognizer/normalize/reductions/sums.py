"""Finding accumulators: a start, loops that update it, and a store to an array element."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from recognizer.analysis.accesses import Access, accesses_of, loads
from recognizer.analysis.dependence import accumulates
from recognizer.analysis.ranges import nonnegative
from recognizer.ir.expressions import Element, Expr, Literal, Variable
from recognizer.ir.integers import least_of
from recognizer.ir.nest import (
    Assign,
    Body,
    Context,
    Loop,
    Nest,
    Node,
    Place,
    loops_of,
    nodes,
    perfect_nest,
    replace_run,
    siblings,
    variable_of,
)
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import Rewriter, substitution


@dataclass(frozen=True)
class Sum:
    """One sum in the accumulator `owner`. `run` has the nodes from its start to its last use."""

    run: Body
    context: Context
    owner: Variable
    start: Assign
    start_value: Expr
    """What the accumulator starts from, in terms of the store's loops."""
    store_node: Node
    store: Assign
    store_loops: tuple[Loop, ...]
    read: Place
    """The accumulator as the store reads it."""

    @property
    def is_scalar(self) -> bool:
        return self.read == self.owner

    def holds(self, place: Place) -> bool:
        return variable_of(place) == self.owner

    def is_same(self, of_start: Access, of_store: Access) -> bool:
        """Whether the start reads the very element that the store writes."""
        own = of_start.context[len(self.context) :]
        pairs = corresponding_loops(self.start.target, loops_of(own), self.read, self.store_loops)
        renamed = substitution({mine.counter: stores.counter for mine, stores in pairs or ()})
        return renamed(of_start.place) == of_store.place

    def moved_to(self, place: Place, context: Context) -> Rewriter:
        """Renames the store's counters to those that pick the same element of the accumulator."""
        pairs = corresponding_loops(place, loops_of(context), self.read, self.store_loops)
        return substitution({stores.counter: mine.counter for mine, stores in pairs or ()})

    def destinations(self, node: Node, context: Context) -> dict[Expr, Element] | None:
        """The destination's element for each use of the accumulator in a node of the run."""
        found: dict[Expr, Element] = {}
        for place in (a.place for a in accesses_of(node, context) if self.holds(a.place)):
            pairs = corresponding_loops(place, loops_of(context), self.read, self.store_loops)
            if pairs is None or any(mine.trips != stores.trips for mine, stores in pairs):
                return None
            destination = self.moved_to(place, context)(self.store.target)
            assert isinstance(destination, Element)
            found[place] = destination
        return found

    def only_adds(self, node: Node, context: Context) -> bool:
        return all(accumulates(a) for a in accesses_of(node, context) if self.holds(a.place))


def sums(nest: Nest) -> Iterator[Sum]:
    for node, context in nodes(nest.body):
        found = perfect_nest(node)
        if not found or not isinstance(found[0].target, Element):
            continue
        for read in dict.fromkeys(loads(found[0].value)):
            owner = variable_of(read)
            if owner and read.type.kind != "pointer" and (read == owner or owner in nest.scratch):
                total = _sum(siblings(node, context, nest.body), node, context, read, owner)
                outside = replace_run(nest.body, total.run, ()) if total else ()
                if total and (total.is_scalar or not any(_uses(outside, owner))):
                    yield total


def _uses(body: Body, owner: Variable) -> Iterator[Access]:
    found = (access for node, context in nodes(body) for access in accesses_of(node, context))
    return (access for access in found if variable_of(access.place) == owner)


def _sum(block: Body, node: Node, context: Context, read: Place, owner: Variable) -> Sum | None:
    modes = [{access.writes for access in _uses((each,), owner)} for each in block]
    at = end = block.index(node)
    for later in range(at + 1, len(block)):
        if True in modes[later]:
            break
        end = later if modes[later] else end
    starts = (i for i in reversed(range(at)) if modes[i] == {True} and perfect_nest(block[i]))
    first = next(starts, None)
    if first is None or not any(
        isinstance(block[i], Loop) and True in modes[i] for i in range(first + 1, at)
    ):
        return None
    start, store = perfect_nest(block[first]), perfect_nest(node)
    assert start and store
    value = _start_value(*start, read, store[1])
    if value is None or corresponding_loops(read, store[1], read, store[1]) is None:
        return None
    return Sum(block[first : end + 1], context, owner, start[0], value, node, *store, read)


def _start_value(
    start: Assign, loops: Sequence[Loop], read: Place, store_loops: Sequence[Loop]
) -> Expr | None:
    if start.target.type.kind == "array":
        return Literal(0, read.type)
    pairs = corresponding_loops(start.target, loops, read, store_loops)
    if pairs is None or len(pairs) != len(loops):
        return None
    for mine, stores in pairs:
        limits = least_of(stores.trips)
        if mine.trips != stores.trips and not any(nonnegative(mine.trips - p) for p in limits):
            return None
    return substitution({mine.counter: stores.counter for mine, stores in pairs})(start.value)


def corresponding_loops(
    place: Place, loops: Sequence[Loop], read: Place, store_loops: Sequence[Loop]
) -> list[tuple[Loop, Loop]] | None:
    """For each loop of the store, the loop that steps through the accumulator as it does."""
    if isinstance(place, Variable) or isinstance(read, Variable):
        return None if store_loops else []
    pairs = []
    mine, stores = place.address, read.address
    for store_loop in store_loops:
        stride, stores = stores.divide(Poly.of(store_loop.counter))
        matching = [each for each in loops if mine.coefficient(each.counter) == stride != ZERO]
        if len(matching) != 1:
            return None
        mine -= stride * matching[0].counter
        pairs.append((matching[0], store_loop))
    return pairs if mine == stores else None
