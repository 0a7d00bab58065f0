"""A loop cut into shares, each of which has its own copies of arrays and its own searches.

for (share = 0; share < shares; share++) {    in parallel
    start this share's copies and searches
    for (its iterations) ...
}
merge the shares, in order
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from recognizer.analysis.paths import Use
from recognizer.analysis.ranges import entered_loops, is_rectangular
from recognizer.base.reasons import UNLIKELY, Refused
from recognizer.ir.expressions import (
    Call,
    Counter,
    Element,
    Expr,
    Literal,
    Op,
    Variable,
    as_expr,
    cast,
)
from recognizer.ir.integers import at_least, connected
from recognizer.ir.nest import (
    Assign,
    Body,
    Branch,
    Condition,
    Loop,
    Node,
    Place,
    Portion,
    all_roots,
    loops_in,
    map_node,
    splice,
    wrap,
)
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.printing import describe, print_c
from recognizer.ir.traversal import counters, rewrite, substitution, walk
from recognizer.ir.types import INT, LONG, SIZE, Type
from recognizer.transform.codegen.array_copies import (
    combined,
    common_step,
    differs,
    flat_base,
    identity,
    is_binned,
    short_name,
)
from recognizer.transform.codegen.guards import TOO_SMALL
from recognizer.transform.codegen.rearranged import (
    LEAST_COST,
    Rearranged,
    Surroundings,
    iteration_cost,
    varies_in_length,
)
from recognizer.transform.codegen.work import work_of
from recognizer.transform.legality.parallel_loops import UNUSUAL
from recognizer.transform.legality.schemes import Copy, Key, Privatized, Search, fills_of
from recognizer.transform.legality.totals import as_addition, share_type

_SHARE, _EACH = Counter(-2), Counter(-3)
_GAP = 16
"""The elements between two copies, which keep threads out of each other's cache lines."""
_WINDOW = 65536
"""The elements in a copy of an array whose range is not known."""
_TOO_LARGE = "the copies would be too large"
_Array = Callable[[Poly], Element]


def in_shares(scheme: Privatized, around: Surroundings) -> Rearranged:
    is_light = iteration_cost(around.parallel.loop.body, True) < LEAST_COST
    if around.must_pay and is_light and not (scheme.copies or any(x.key for x in scheme.searches)):
        raise Refused(UNLIKELY, "a compiler vectorizes the search for the last match")
    shares = _Shares(around, around.size("shares"))
    layouts = [shares.layout(each) for each in scheme.copies]
    shares.choose_count(layouts)
    for copy, layout in zip(scheme.copies, layouts, strict=True):
        shares.add_copy(copy, layout)
    for search in scheme.searches:
        shares.add_search(search)
    return shares.rearranged()


@dataclass(frozen=True)
class _Layout:
    """Element k of a copy stands for the one at the offset `(low + k) * step`."""

    low: Poly
    step: Poly
    width: Variable
    type: Type
    is_window: bool = False
    """Whether the subscripts may lie outside the copy. A share that gets there takes a lock, and
    keeps it to its end: atomic additions would be several times slower than the original."""


@dataclass
class _Shares:
    around: Surroundings
    count: Variable
    _widths: dict[Poly, Variable] = field(default_factory=dict)
    _own: list[Variable] = field(default_factory=list)
    _copies: dict[Expr, tuple[_Array, _Layout]] = field(default_factory=dict)
    _searches: dict[Node, Branch] = field(default_factory=dict)
    _locked: set[Node] = field(default_factory=set)
    _starts: list[Node] = field(default_factory=list)
    _ends: list[Node] = field(default_factory=list)
    _clears: dict[Variable, list[Node]] = field(default_factory=dict)
    _merges: dict[Variable, list[Node]] = field(default_factory=dict)
    """These two hold the statements for one element, by the width of their arrays."""
    _results: list[Node] = field(default_factory=list)

    def layout(self, copy: Copy) -> _Layout:
        type = share_type(copy.accesses[0].place, copy.operator or "")
        try:
            reach, needed = self.around.parallel.reach(copy.accesses)
        except Refused:
            if not (self.around.is_on_host and is_binned(copy, self.around.parallel)):
                raise
            return _Layout(ZERO, ONE, self._width(Poly.of(_WINDOW)), type, is_window=True)
        self.around.conditions += [*needed, *(Condition(t, UNUSUAL) for t in reach.provided)]
        step = common_step([reach.low, reach.high, *(each.offset for each in copy.accesses)])
        low, high = (end.divide(step)[0] for end in (reach.low, reach.high))
        return _Layout(low, step, self._width(high - low + 1), type)

    def _width(self, count: Poly) -> Variable:
        if count + _GAP not in self._widths:
            self._widths[count + _GAP] = self.around.size("width")
        return self._widths[count + _GAP]

    def choose_count(self, layouts: Sequence[_Layout]) -> None:
        parallel, test = self.around.parallel, self.around.test
        sizes = []
        for count, width in self._widths.items():
            test(f"({width.name} = {print_c(count)}) > {_GAP}", _TOO_LARGE)
            size = sum(max(each.type.bits // 8, 1) for each in layouts if each.width == width)
            sizes.append(f"{size}.0 * (double){width.name}")
        choice = "recognize_thread_shares" if self.around.is_on_host else "recognize_device_shares"
        costs = f"{work_of(parallel.nest.body)}, {' + '.join(sizes)}" if sizes else "0, 0"
        call = f"{choice}(&{self.count.name}, {print_c(parallel.loop.trips)}, {costs})"
        test(call, _TOO_LARGE if sizes else TOO_SMALL)

    def add_copy(self, copy: Copy, layout: _Layout) -> None:
        base, type, width = copy.accesses[0].base, copy.accesses[0].place.type, layout.width
        size = Poly.of(self.count) * width
        array = self.around.array(f"{short_name(base)} copies", layout.type, size)
        self._copies[base] = array, layout
        if copy.operator is None:
            last = substitution({_SHARE: Poly.of(self.count) - 1})
            for fill in fills_of(copy, self.around.parallel.facts, self.around.region):
                store = self._assign(fill.place, last(self._in_copy(fill.place)))
                self._results += wrap(self._needed(fill.loops, fill.place), (store,))
            return
        own, start = array(Poly.of(_SHARE) * width + _EACH), identity(copy.operator, layout.type)
        total = Element((layout.low + _EACH) * layout.step + flat_base(base, type), type)
        merge = self._assign(total, combined(copy.operator, total, own))
        self._clears.setdefault(width, []).append(self._assign(own, start))
        # An element that no iteration has touched may not exist.
        self._merges.setdefault(width, []).append(self._if(differs(own, start), merge))

    def add_search(self, search: Search) -> None:
        """A share keeps its best candidate's key, and what the other stores will need of it."""
        parallel, key, branch = self.around.parallel, search.key, search.branch
        deferred = tuple(each for each in branch.then if not key or each is not key.store)
        when = parallel.loop.counter
        names = {each.counter: each.name for each in loops_in(parallel.nest.body)}
        inputs = (x for x in walk(*all_roots(deferred)) if x in names or x in parallel.private)
        values: dict[Expr, Expr] = {each: each for each in (when, *inputs)}
        values |= {key.store.target: key.store.value} if key else {}
        kept: dict[Expr, _Array] = {}
        own: dict[Expr, Variable] = {}
        for each in values:
            name = names[each] if isinstance(each, Counter) else describe(each)
            own[each] = self.around.variable(f"own {name}", each.type)
            kept[each] = self.around.array(f"{name} found", each.type, Poly.of(self.count))
            is_key = key is not None and each == key.store.target
            start = each if is_key else Literal(-1 if each == when else 0, each.type)
            self._starts.append(self._assign(own[each], start))
            self._ends.append(self._assign(kept[each](Poly.of(_SHARE)), own[each]))
        self._own += own.values()
        test = substitution({key.store.target: own[key.store.target]} if key else {})(branch.test)
        stores = (self._assign(own[each], value) for each, value in values.items())
        self._searches[branch] = self._if(test, *stores)

        found = {each: array(Poly.of(_SHARE)) for each, array in kept.items()}
        wins = [at_least(Poly.of(found[when])), *([_beats(key, found)] if key else [])]
        won = substitution(found)
        finish = [self._assign(key.store.target, found[key.store.target])] if key else []
        finish += (self._assign(x.target, won(x.value)) for x in deferred if isinstance(x, Assign))
        self._results.append(self._each_share(self._if(connected("&&", wins), *finish)))

    def rearranged(self) -> Rearranged:
        parallel, portion = self.around.parallel, self._portion()
        body = splice(parallel.loop.body, lambda node, _: (self._searches.get(node, node),))
        body = splice(body, lambda node, _: self._on_copies(node))
        clears = (self._each(Poly.of(width), found) for width, found in self._clears.items())
        own = replace(parallel.loop, body=body, portion=portion)
        every = replace(self._each_share(*clears, *self._starts, own, *self._ends), name="share")
        merges = (self._each(Poly.of(width), found) for width, found in self._merges.items())
        after = self.around.code((*map(self._each_share, merges), *self._results))
        loop = self.around.loop(every, self._own)
        is_uneven = varies_in_length(parallel.loop) and not self._copies
        loop = replace(loop, uses=tuple(self._uses(loop.uses)), is_uneven=is_uneven)
        return Rearranged(loop, lambda code: [*code, *after])

    def _portion(self) -> Portion:
        """Either way the last share has the last iteration, and so the last values."""
        parallel, count = self.around.parallel, Poly.of(self.count)
        trips, needs_order = parallel.loop.trips, self._searches or parallel.ties
        if not needs_order and (varies_in_length(parallel.loop) or not self.around.is_on_host):
            first = Op("%", (as_expr(trips + _SHARE), self.count), LONG)
            return Portion(Poly.of(first), trips, count, _SHARE)
        end, size = self.around.variable("end"), as_expr(trips)

        def start_of(share: Expr) -> Expr:
            return Op("/", (Op("*", (share, size), LONG), self.count), LONG)

        self._own.append(end)
        self._starts.append(self._assign(end, start_of(Op("+", (_SHARE, Literal(1, INT)), LONG))))
        return Portion(Poly.of(start_of(_SHARE)), Poly.of(end), ONE, _SHARE)

    def _uses(self, found: Sequence[Use]) -> Iterator[Use]:
        """For transfers: the copies are only written, and all of them."""
        bases = {array(ZERO).address.base for array, _ in self._copies.values()}
        yield from (each for each in found if each.place.address.base not in bases)
        for array, layout in self._copies.values():
            every = self._each(Poly.of(self.count) * layout.width, ())
            yield Use(array(Poly.of(_EACH)), True, (every,), (), every)

    def _in_copy(self, node: Expr) -> Expr:
        if not isinstance(node, Element) or (base := node.address.base) not in self._copies:
            return node
        array, layout = self._copies[base]
        offset = (node.address - base).divide(layout.step)[0]
        return array(Poly.of(_SHARE) * layout.width + offset - layout.low)

    def _on_copies(self, node: Node) -> Body:
        def moved(root: Expr) -> Expr:
            return rewrite(root, self._in_copy)

        match node:
            case Assign() if node in self._locked:
                return (node,)
            case Assign(Element(Poly(base=base)) as total) if base and base in self._copies:
                layout = self._copies[base][1]
            case _:
                return (map_node(node, moved),)
        if not layout.is_window:
            is_same = layout.type == total.type
            return (map_node(node if is_same else as_addition(node, layout.type), moved),)
        at, update = self.around.variable("bin"), as_addition(node, total.type).value
        assert isinstance(update, Op)
        self._own.append(at)
        element, held = Element(Poly.of(at) + base, total.type), self._has_lock
        term, is_free = cast(moved(update.args[1]), layout.type), Op("!", (held,), INT)
        own = self._assign(element, Op(update.op, (element, term), layout.type))
        lock = self._if(is_free, self._assign(held, Call("recognize_lock_bins", (), INT)))
        wrapped = Op(update.op, (cast(element, layout.type), term), layout.type)
        shared = self._assign(element, cast(wrapped, total.type))
        self._locked.add(shared)
        is_inside = Op("<", (cast(at, SIZE), Literal(_WINDOW, INT)), INT)
        start = self._assign(at, moved(as_expr(total.address - base)))
        is_own = connected("&&", [is_free, is_inside])
        return start, Branch(is_own, (map_node(own, moved),), (lock, shared), node.span)

    @cached_property
    def _has_lock(self) -> Variable:
        held = self.around.variable("has lock", INT)
        self._own.append(held)
        self._starts.append(self._assign(held, Literal(0, INT)))
        unlock = self._assign(held, Call("recognize_unlock_bins", (), INT))
        self._ends.append(self._if(held, unlock))
        return held

    def _needed(self, loops: Sequence[Loop], place: Element) -> list[Loop]:
        """The loops around a store, less those that only repeat it."""
        sure = entered_loops(self.around.parallel.nest.body) if is_rectangular(loops) else []
        return [each for each in loops if each.counter in counters(place) or each not in sure]

    def _each_share(self, *body: Node) -> Loop:
        return Loop(_SHARE, Poly.of(self.count), body, self.around.parallel.loop.span, "part")

    def _each(self, count: Poly, body: Sequence[Node]) -> Loop:
        return Loop(_EACH, count, tuple(body), self.around.parallel.loop.span, "each")

    def _assign(self, target: Place, value: Expr) -> Assign:
        return Assign(target, value, self.around.parallel.loop.span)

    def _if(self, test: Expr, *then: Node) -> Branch:
        return Branch(test, then, (), self.around.parallel.loop.span)


def _beats(key: Key, found: Mapping[Expr, Expr]) -> Expr:
    """The loop's own comparison, with a share's best as the candidate."""
    measure = key.comparison.args[key.side]
    candidate = substitution({key.store.target: found[key.store.target]})(measure)
    return replace(key.comparison, args=(candidate, measure) if key.side else (measure, candidate))
