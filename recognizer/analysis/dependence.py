"""Data dependences between the statements of a nest, decided exactly by isl where it can."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise, takewhile

from recognizer.analysis.accesses import Access, AccessSet, Storage, loads
from recognizer.analysis.bounds import Bounds
from recognizer.analysis.delinearize import Layout, layout_of
from recognizer.analysis.paths import Use, uses_in
from recognizer.analysis.separation import blocks, compressed_rows, other_rows, row_distance
from recognizer.analysis.traps import safeguards
from recognizer.base.limits import ACCESS_PAIRS, TooComplex
from recognizer.ir.arithmetic import added_terms, is_zero
from recognizer.ir.expressions import Counter, Expr, Op, as_poly
from recognizer.ir.integers import conjuncts, connected, least_of, margin, negation
from recognizer.ir.nest import Assign, Body, Branch, Condition, Loop
from recognizer.ir.polynomial import ZERO, Monomial, Poly
from recognizer.ir.printing import describe_array
from recognizer.ir.scans import Scan
from recognizer.ir.traversal import counters


@dataclass(frozen=True)
class Dependence:
    """The source may touch an element before the sink does, and one of them writes it."""

    source: Access
    sink: Access
    carrier: Loop | None
    """The outermost loop in whose iterations the two differ."""

    @property
    def kind(self) -> str:
        return "anti" if not self.source.writes else "output" if self.sink.writes else "true"

    @property
    def commutes(self) -> bool:
        """Whether both only add to the element, so that their order changes only rounding."""
        return accumulates(self.source) and accumulates(self.sink)


def accumulates(access: Access) -> bool:
    node = access.node
    if not isinstance(node, Assign) or access.place != node.target:
        return False
    added = added_terms(node)
    return added is not None and node.target not in loads(*(term for _, term in added))


def _clears(access: Access) -> bool:
    is_whole = access.writes and access.place.type.kind == "array"
    return is_whole and isinstance(access.node, Assign) and is_zero(access.node.value)


class Dependences:
    """Dependences within each storage. Those between storages are left to the overlap guard."""

    def __init__(self, body: Body, is_as_written: bool = False, scans: Iterable[Scan] = ()) -> None:
        """The form as written gets finer answers, which only a parallel loop's guard can back."""
        self._is_as_written = is_as_written
        self.memory = AccessSet(body, nests_tables=is_as_written)
        self.bounds = Bounds(self.memory, scans)
        self.layout = cache(self._layout)
        self._separated = cache(self._separations)
        self._system = lru_cache(maxsize=1)(self._same_element)
        self._position = {access: i for i, access in enumerate(self.memory.accesses)}

    def _layout(self, storage: Storage) -> Layout:
        layout = layout_of(self.memory, storage)
        layout = layout if self._is_testable(layout) else Layout({})
        accesses = self.memory.by_storage[storage]
        if len(layout.subscripts) < len(accesses) and self._can_separate(storage):
            coarse = compressed_rows(accesses, self.memory, self.bounds)
            coarse = coarse or blocks(accesses, self._uses_of(storage), self.bounds)
            return coarse if coarse and self._is_testable(coarse) else layout
        return layout

    def _is_testable(self, layout: Layout) -> bool:
        return safeguards([*filter(None, [layout.test]), *layout.requires], self.memory.body) == []

    def _can_separate(self, storage: Storage) -> bool:
        """Whether it is a shared array, at a fixed base, that a parallel loop would write."""
        is_flat = not (
            storage.is_scalar or counters(storage.base) or storage.local_array in self.memory.stored
        )
        is_written = storage in self.memory.written and not self.memory.changes(storage.base)
        return self._is_as_written and is_flat and is_written

    def _uses_of(self, storage: Storage) -> list[Use]:
        return [use for use in self._uses if use.place.address.base == storage.base]

    @cached_property
    def _uses(self) -> list[Use]:
        return uses_in(self.memory.body)

    def _separations(self, storage: Storage) -> dict[frozenset[Access], list[Expr]]:
        """Pairs that only some tests keep from meeting in two iterations of the outermost loop."""
        found: dict[frozenset[Access], list[Expr]] = {}
        accesses = self.memory.by_storage[storage] if self._can_separate(storage) else []
        for write in (each for each in accesses if each.writes and counters(each.offset)):
            near = [each for each in accesses if row_distance(write, each, self.memory) != ZERO]
            near = [
                x
                for x in near
                if any(self._meet(a, b, 0, True) for a, b in ((write, x), (x, write)))
            ]
            uses = self._uses_of(storage) if near else []
            for group, tests in other_rows(write, near, uses, self.memory, self.bounds):
                found |= {frozenset((write, each)): tests for each in group}
        return found

    @cached_property
    def all(self) -> list[Dependence]:
        pairs = [
            (source, sink)
            for storage in self.memory.written
            for source in self.memory.by_storage[storage]
            for sink in self.memory.by_storage[storage]
            if source.writes or sink.writes
        ]
        if sum(not source.storage.is_scalar for source, _ in pairs) > ACCESS_PAIRS:
            raise TooComplex(f"more than {ACCESS_PAIRS:,} pairs of its accesses may meet")
        return [each for pair in (*pairs, *self._clearings()) for each in self._between(*pair)]

    def _clearings(self) -> Iterator[tuple[Access, Access]]:
        """Each clearing of a whole array, with each use of its elements, in both orders."""
        accesses = self.memory.accesses
        for whole in (each for each in accesses if _clears(each)):
            for part in (each for each in accesses if each.storage.local_array == whole.place):
                yield from ((whole, part), (part, whole))

    def _between(self, source: Access, sink: Access) -> Iterator[Dependence]:
        common = common_loops(source, sink)
        for depth, loop in enumerate(common):
            if self.meet(source, sink, depth, ordered=True):
                yield Dependence(source, sink, loop)
        ahead = source.node is not sink.node and self._position[source] < self._position[sink]
        if ahead and self.meet(source, sink, len(common)):
            yield Dependence(source, sink, None)

    def meet(self, first: Access, second: Access, depth: int, ordered: bool = False) -> bool:
        """Whether two accesses may touch one element within one iteration of `depth` loops.

        If `ordered`, the first must do so in an earlier iteration of the next loop.
        """
        if first.storage != second.storage:
            return any(
                _clears(whole) and part.storage.local_array == whole.place
                for whole, part in ((first, second), (second, first))
            )
        is_apart = frozenset((first, second)) in self._separated(first.storage)
        return not is_apart and self._meet(first, second, depth, ordered)

    def _meet(self, first: Access, second: Access, depth: int, ordered: bool) -> bool:
        if (system := self._system(first, second)) is None:
            return True
        levels = range(len(first.loops[: depth + ordered]))
        order = (f"s{level} {'=' if level < depth else '<'} t{level}" for level in levels)
        return _is_satisfiable(system.text(order))

    def _same_element(self, first: Access, second: Access) -> "_System | None":
        """The constraints for both to touch one element; None if they always may."""
        subscripts = {} if first.storage.is_scalar else self.layout(first.storage).subscripts
        if first not in subscripts or second not in subscripts:
            return None
        system = _System()
        for side, access in (("s", first), ("t", second)):
            system.add_domain(side, access.loops)
            for test in self._tests(access) if self._is_as_written else ():
                system.assume(test, side)
        for left, right in zip(subscripts[first], subscripts[second], strict=True):
            system.relate(system.affine(left, "s"), "=", system.affine(right, "t"))
        return system

    def _tests(self, access: Access) -> Iterator[Expr]:
        """Those of the branches around it, if the nest changes nothing that they read."""
        for branch, inner in pairwise((*access.context, access.node)):
            if isinstance(branch, Branch):
                tests = conjuncts(branch.test, inner in branch.then)
                yield from (test for test in tests if not self.memory.changes(test))

    def condition(self, storage: Storage) -> list[Condition]:
        """The conditions on a storage's strides that the answers about it assume."""
        layout, apart = self.layout(storage), self._separated(storage).values()
        tests = [*filter(None, [layout.test]), *layout.requires, *(x for own in apart for x in own)]
        otherwise = f"the strides of {describe_array(storage.base)} make its elements overlap"
        return [Condition(test, otherwise, storage.base) for test in dict.fromkeys(tests)]

    def conditions(self) -> list[Condition]:
        """`condition` for every array that is written other than by adding to it."""
        return [
            condition
            for storage in self.memory.written
            if not storage.is_scalar and not all(map(accumulates, self.memory.by_storage[storage]))
            for condition in self.condition(storage)
        ]


def common_loops(first: Access, second: Access) -> list[Loop]:
    pairs = zip(first.loops, second.loops, strict=False)
    return [loop for loop, _ in takewhile(lambda pair: pair[0] is pair[1], pairs)]


class _System:
    """Affine constraints in isl's notation. What is not affine is left out, which is safe."""

    def __init__(self) -> None:
        self._parameters: dict[Monomial, str] = {}
        self._variables: dict[tuple[str, int], str] = {}
        """Counters are named by depth, so that the cache serves one question in any nest."""
        self._constraints: list[str] = []

    def add_domain(self, side: str, loops: tuple[Loop, ...]) -> None:
        for depth, loop in enumerate(loops):
            name = self._variables[side, loop.counter.loop] = f"{side}{depth}"
            self.relate("0", "<=", name)
            for limit in least_of(loop.trips):
                self.relate(name, "<", self.affine(limit, side))

    def affine(self, poly: Poly, side: str) -> str | None:
        terms = [str(poly.constant_term)]
        for monomial, coefficient in poly.terms:
            match monomial:
                case ():
                    continue
                case (Counter(number),) if (side, number) in self._variables:
                    name = self._variables[side, number]
                case _ if any((side, c.loop) in self._variables for c in counters(*monomial)):
                    return None
                case _:
                    name = self._parameters.setdefault(monomial, f"p{len(self._parameters)}")
            terms.append(f"{coefficient}*{name}")
        return " + ".join(terms)

    def assume(self, test: Expr, side: str) -> None:
        self._constraints += filter(None, [self._formula(test, side)])

    def _formula(self, test: Expr, side: str) -> str | None:
        """One that the test implies."""
        match test:
            case Op("!", (Op("&&", parts),)):
                return self._formula(connected("||", map(negation, parts)), side)
            case Op("||", parts):
                ways = [[self._formula(x, side) for x in conjuncts(each, True)] for each in parts]
                texts = [" and ".join(filter(None, way)) for way in ways]
                return f"(({') or ('.join(texts)}))" if all(texts) else None
            case Op("==" | "!=" as op, (a, b)) if a.type.kind == "integer":
                gap = self.affine(as_poly(a) - as_poly(b), side)
                return gap and (f"{gap} = 0" if op == "==" else f"({gap} < 0 or {gap} > 0)")
        slack = margin(test)
        text = None if slack is None else self.affine(slack, side)
        return text and f"{text} >= 0"

    def relate(self, left: str | None, op: str, right: str | None) -> None:
        if left is not None and right is not None:
            self._constraints.append(f"{left} {op} {right}")

    def text(self, order: Iterable[str]) -> str:
        names = ", ".join([*self._parameters.values(), *self._variables.values()])
        return f"{{ [{names}] : {' and '.join([*self._constraints, *order])} }}"


@lru_cache(maxsize=4096)
def _is_satisfiable(constraints: str) -> bool:
    import islpy  # slow to load, and many files never get this far

    return not islpy.Set(constraints).is_empty()
