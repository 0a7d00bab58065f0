"""Blocks of an outer loop's iterations in lanes: strip-mining, and then an interchange.

    for (j = 0; j < n; j++) {         for (first = 0; first < n; first += width) {
        s = 0;                            for (j in the block) ss[j - first] = 0;
        for (i = 0; i < m; i++)           for (i = 0; i < m; i++)
            s += a[i][j];                     for (j in the block) ss[j - first] += a[i][j];
        y[j] = s;                         for (j in the block) y[j] = ss[j - first];
    }                                 }

Each iteration still does its own operations in their order, so sums and searches keep theirs.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import prod

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.liveness import read_first
from recognizer.analysis.paths import always_evaluated
from recognizer.analysis.ranges import entered_loops, is_rectangular
from recognizer.ir.expressions import Element, Expr, Op, Variable, as_expr
from recognizer.ir.integers import extreme
from recognizer.ir.nest import (
    Assign,
    Body,
    Condition,
    Loop,
    Node,
    Portion,
    is_counted,
    keep,
    loops_of,
    map_body,
    nodes,
    roots,
    wrap,
)
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters, fixed_value, substitution
from recognizer.ir.types import Type, pointer_to
from recognizer.transform.codegen.simd.forms import (
    Setting,
    Simd,
    between,
    counter_beside,
    is_declaration,
    last_name,
    plain,
    simd,
)
from recognizer.transform.codegen.simd.mathematics import calls_math, with_vector_math
from recognizer.transform.codegen.simd.shapes import elements_in, is_adjacent, is_flat, is_plain
from recognizer.transform.legality.parallel_loops import always_assigns
from recognizer.transform.legality.simd import Carried, scalars_set

WIDEST = 128
"""The iterations in a block."""
_MOST_NUMBERS = 32
"""That an iteration keeps in the block's arrays, which should stay in the nearest cache."""


@dataclass(frozen=True)
class _Segment:
    """Consecutive statements that have no long loop, and the long loops that are around them."""

    body: Body
    around: tuple[Loop, ...]


def in_blocks(
    loop: Loop, width: Poly, setting: Setting, carried_by: Callable[[Loop], Carried | None]
) -> Loop | None:
    """The loop over the blocks, if they are legal and their inner loops walk adjacent elements."""
    loop = replace(loop, body=keep(loop.body, lambda node: not is_declaration(node)))
    segments, memory = list(_segments(loop.body, ())), AccessSet((loop,))
    deep = [each for each in segments if each.around]
    for inner in {each for segment in deep for each in segment.around}:
        is_shared = loop.counter not in counters(inner.trips) and not memory.changes(inner.trips)
        if not (is_shared and is_counted(inner)) or inner.portion:
            return None
    if not all(is_flat(each.body) for each in segments):
        return None
    if not deep or not all(is_plain(each.body, may_call=True) for each in deep):
        return None
    staged = _staged(loop, deep, memory, setting)
    carried = carried_by(loop) if staged is not None else None
    if staged is None or carried is None or not _stays_in_order(carried, segments):
        return None
    kept = sorted(
        {v for each in segments for v in read_first(each.body)} & {*carried.private}, key=repr
    )
    if len(kept) + sum(map(_count, staged.values())) > _MOST_NUMBERS:
        return None
    if any(calls_math(each.body) for each in deep) and not setting.may_be_inexact():
        return None
    blocks = _Blocks(loop, setting, carried.conditions)
    copies = blocks.copies(staged)
    return blocks.loop_over(width, (*copies, *blocks.interchanged(kept)))


def with_adjacent_inputs(lanes: Simd, setting: Setting) -> Loop:
    """In blocks, if it reads elements that lie apart. Compilers gather those badly, if at all."""
    apart = [each for each in elements_in(lanes.body) if not is_adjacent(each, lanes)]
    if not apart:
        return lanes
    blocks = _Blocks(lanes, setting)
    copies = blocks.copies(dict.fromkeys(apart, ()))
    body = map_body(lanes.body, substitution(blocks.staged))
    return blocks.loop_over(Poly.of(WIDEST), (*copies, replace(blocks.block, body=body)))


def _is_long(node: Node) -> bool:
    return isinstance(node, Loop) and not is_flat((node,))


def _segments(body: Body, around: tuple[Loop, ...]) -> Iterator[_Segment]:
    for is_long, run in groupby(body, _is_long):
        if not is_long:
            yield _Segment(tuple(run), around)
        for each in (each for each in run if is_long and isinstance(each, Loop)):
            yield from _segments(each.body, (*around, each))


def _stays_in_order(carried: Carried, segments: Sequence[_Segment]) -> bool:
    """What one iteration passes to the next must stay in one segment, outside the long loops."""
    homes = {node: at for at, each in enumerate(segments) for node, _ in nodes(each.body)}
    used = {(each.storage, homes.get(each.node)) for each in carried.accesses}
    is_outside = all(at is not None and not segments[at].around for _, at in used)
    return is_outside and len(used) == len({storage for storage, _ in used})


def _staged(
    loop: Loop, deep: Sequence[_Segment], memory: AccessSet, setting: Setting
) -> dict[Element, tuple[Loop, ...]] | None:
    """The inputs that lie apart and are read over and over, each with the short loops that move it.

    They are copied side by side as a block starts. None if other elements lie apart too.
    """
    entered = {each.counter for each in entered_loops(setting.parallel.nest.body)}
    apart = {x for each in deep for x in elements_in(each.body) if not is_adjacent(x, loop)}
    found: dict[Element, tuple[Loop, ...]] = {}
    for segment in deep:
        for node, context in nodes(segment.body, segment.around):
            loops = loops_of(context)
            is_sure = loops == context and is_rectangular(loops)
            is_sure &= all(each.counter in entered for each in loops)
            read = (x for root in roots(node) for x in always_evaluated(root) if x in apart)
            for each in (x for x in read if isinstance(x, Element) and not memory.changes(x)):
                moving = tuple(x for x in loops if x.counter in counters(each))
                is_short = all(fixed_value(x.trips) and x not in segment.around for x in moving)
                found |= {each: moving} if is_sure and is_short else {}
    return found if apart == found.keys() else None


def _count(loops: Sequence[Loop]) -> int:
    return prod(fixed_value(each.trips) or 0 for each in loops)


class _Blocks:
    def __init__(
        self, loop: Loop, setting: Setting, conditions: tuple[Condition, ...] = ()
    ) -> None:
        self._loop, self._setting, self._conditions = loop, setting, conditions
        self._first, self._end = counter_beside(loop, 1), setting.variable("end")
        self.block = replace(loop, portion=between(Poly.of(self._first), Poly.of(self._end)))
        """The loop over one block."""
        self.staged: dict[Expr, Expr] = {}
        self._kept: dict[Variable, Element] = {}
        """Where each iteration keeps a scalar from one segment to the next."""

    def loop_over(self, width: Poly, body: Body) -> Loop:
        loop = self._loop
        whole = loop.portion or between(ZERO, loop.trips)
        last = Assign(self._end, as_expr(extreme("min", width + self._first, whole.end)), loop.span)
        steps = Portion(whole.first, whole.end, width)
        return Loop(self._first, loop.trips, (last, *body), loop.span, "first", portion=steps)

    def copies(self, inputs: Mapping[Element, tuple[Loop, ...]]) -> Body:
        """The loop that stages the inputs, each with the short loops that move it."""
        stores: list[Node] = []
        for element, moving in inputs.items():
            name = last_name(element.address.base or element)
            self.staged[element] = copy = self._array(name, element.type, moving)
            stores += wrap(moving, (Assign(copy, element, self._loop.span),))
        return (plain(self.block, tuple(stores)),) if stores else ()

    def interchanged(self, kept: Sequence[Variable]) -> Body:
        self._kept = {each: self._array(each.name, each.type, ()) for each in kept}
        return self._interchanged(self._loop.body, is_deep=False)

    def _array(self, name: str, type: Type, moving: Sequence[Loop]) -> Element:
        """This iteration's element of a new array, for the current counts of these loops."""
        shape = Type("array", target=type, length=_count(moving) * WIDEST)
        array = self._setting.variable(f"{name} lanes", shape)
        offset = Poly.of(self._loop.counter) - self._first
        for at, each in enumerate(moving):
            offset += Poly.of(each.counter) * (_count(moving[at + 1 :]) * WIDEST)
        return Element(offset + Op("decay", (array,), pointer_to(type)), type)

    def _interchanged(self, body: Body, is_deep: bool) -> Body:
        found: list[Node] = []
        for is_long, run in groupby(body, _is_long):
            if not is_long:
                found.append(self._across_block(tuple(run), is_deep))
            for each in (each for each in run if is_long and isinstance(each, Loop)):
                found.append(replace(each, body=self._interchanged(each.body, is_deep=True)))
        return tuple(found)

    def _across_block(self, body: Body, is_deep: bool) -> Loop:
        """A store under a test is slow in lanes, so the test sets a scalar that is stored later."""
        changed, read, span = scalars_set(body), read_first(body), self._loop.span
        unsure = {each for each in changed if not always_assigns(body, each, ())}
        if is_deep:
            body = with_vector_math(map_body(body, substitution(self.staged)))
        direct: dict[Expr, Expr] = {
            v: x for v, x in self._kept.items() if not (is_deep and _is_tested(v, body))
        }
        copied = {v: x for v, x in self._kept.items() if v not in direct}
        body = (
            *(Assign(v, x, span) for v, x in copied.items() if v in read | unsure),
            *map_body(body, substitution(direct)),
            *(Assign(x, v, span) for v, x in copied.items() if v in changed),
        )
        if not is_deep:
            return replace(self.block, body=body)
        private = tuple(sorted(scalars_set(body), key=repr))
        return simd(self.block, body, private, {}, self._conditions)


def _is_tested(variable: Variable, body: Body) -> bool:
    """Whether it is set under a test, or in a loop."""
    return any(isinstance(n, Assign) and n.target == variable and c for n, c in nodes(body))
