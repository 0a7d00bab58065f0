"""The subscripts that a window slides along, from the tests that keep it inside an image."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from recognizer.analysis.ranges import holds, is_rectangular
from recognizer.ir.expressions import (
    COMPARISONS,
    OPPOSITES,
    Counter,
    Element,
    Expr,
    Index,
    Op,
    as_poly,
)
from recognizer.ir.integers import at_least, conjuncts, connected, hull, margin
from recognizer.ir.nest import Condition, Loop, Node, nonempty
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.traversal import counters, rewrite
from recognizer.ir.types import INT, LONG, SIZE

_IRREGULAR = "its window leaves gaps or misses the image"


@dataclass(frozen=True)
class Slide:
    """One loop's term in a subscript. The guard makes sure that the step is positive."""

    loop: Loop
    step: Poly
    backward: bool = False

    @property
    def reach(self) -> Poly:
        return self.step * (self.loop.trips - 1)

    @property
    def distance(self) -> Poly:
        done = self.step * self.loop.counter
        return self.reach - done if self.backward else done


@dataclass(frozen=True)
class Axis:
    """One dimension of the padded image. Position 0 is the lowest that the window reaches."""

    slides: tuple[Slide, ...]
    lows: tuple[Poly, ...] = ()
    highs: tuple[Poly, ...] = ()
    """The least and the greatest positions that the tests let through."""

    @staticmethod
    def along(loop: Loop) -> Axis:
        return Axis((Slide(loop, ONE),))

    @property
    def counters(self) -> frozenset[Counter]:
        return frozenset(slide.loop.counter for slide in self.slides)

    @property
    def position(self) -> Poly:
        return sum((slide.distance for slide in self.slides), ZERO)

    @property
    def size(self) -> Poly:
        return sum((slide.reach for slide in self.slides), ONE)

    @property
    def first(self) -> Poly:
        """The first position inside the image. The guard makes sure that it is not negative."""
        return hull("max", self.lows or [ZERO])

    @property
    def copy_loop(self) -> Loop:
        """A loop over the positions inside the image."""
        last = hull("min", [self.size - 1, *self.highs])
        return replace(self.slides[0].loop, trips=last + 1 - self.first, header=None)

    def stride(self, address: Poly) -> Poly:
        counter = self.slides[0].loop.counter
        return address.coefficient(counter).divide(self.position.coefficient(counter))[0]

    def at(self, element: Expr, position: Poly) -> Expr:
        """The element at another position."""

        def moved(node: Expr) -> Expr:
            if not isinstance(node, Element):
                return node
            shift = self.stride(node.address) * (position - self.position)
            return replace(node, address=node.address + shift)

        return rewrite(element, moved)

    def is_index_of(self, element: Element) -> bool:
        """Whether the element depends on these loops through the position alone."""
        elsewhere = (self.at(element, position) for position in (ZERO, ONE))
        return self.counters <= counters(element) - counters(*elsewhere)

    def coarseness(self, element: Element) -> tuple[bool, int, int]:
        """Larger for the dimensions that seem to have the longer strides."""
        terms = self.stride(element.address).terms
        return not terms, *max(((len(atoms), abs(n)) for atoms, n in terms), default=(0, 0))


def edge_tests(test: Expr, passes: bool) -> list[Expr]:
    """The test as signed comparisons. They are equivalent once those without a counter hold."""
    return [each for part in conjuncts(test, passes) for each in _signed(part)]


def _signed(test: Expr) -> list[Expr]:
    """As a `size_t`, a negative subscript is above every limit."""
    match test:
        case Op("!", (Op(op, (left, right)),)) if op in OPPOSITES and left.type == SIZE:
            return _signed(Op(OPPOSITES[op], (left, right), INT))
        case Op("<" | "<=" | ">" | ">=" as op, (left, right)) if left.type == SIZE:
            if counters(right) and not counters(left):
                op, left, right = COMPARISONS[op], right, left
            index, limit = as_poly(left), as_poly(right)
            compared = Op(op, (Index(index, LONG), Index(limit, LONG)), INT)
            # The guard makes sure that each step has the sign of its coefficient.
            rises = all(scale > 0 and counters(*atoms) for atoms, scale in index.terms)
            if counters(limit):  # as in `i >= k`
                are_counters = all(isinstance(s, Counter) for s in (index.atom, limit.atom))
                return [compared if are_counters else test]
            if rises or "<" in op:
                return [at_least(limit), *([] if rises else [at_least(index)]), compared]
    return [test]


def axes_of(tests: Sequence[Expr], loops: Sequence[Loop]) -> list[Axis] | None:
    """An axis for each tested subscript, if the tests do nothing else and share no loop."""
    axes: dict[frozenset[Counter], Axis] = {}
    for slack in map(margin, filter(counters, tests)):
        slides = slack and _slides(slack, loops)
        if not slack or not slides:
            return None
        axis = axes.get(counters(slack), Axis(slides))
        if not counters(low := axis.position - slack):
            axis = replace(axis, lows=(*axis.lows, low))
        elif not counters(high := axis.position + slack):
            axis = replace(axis, highs=(*axis.highs, high))
        else:
            return None
        axes[axis.counters] = axis
    apart = sum(map(len, axes)) == len(frozenset().union(*axes))
    return list(axes.values()) if apart and is_rectangular(loops) else None


def _slides(slack: Poly, loops: Sequence[Loop]) -> tuple[Slide, ...] | None:
    """The terms of one or two loops in an edge test. The outer one is taken to go forward."""
    slopes = {n: slack.coefficient(n.counter) for n in loops if n.counter in counters(slack)}
    if len(slopes) not in (1, 2) or any(len(s.terms) != 1 or counters(s) for s in slopes.values()):
        return None
    signs = [1 if slope.terms[0][1] > 0 else -1 for slope in slopes.values()]
    return tuple(
        Slide(loop, slope * sign, sign != signs[0])
        for (loop, slope), sign in zip(slopes.items(), signs, strict=True)
    )


def conditions_of(axes: Sequence[Axis], path: Sequence[tuple[Node, list[Expr]]]) -> list[Condition]:
    """Tests that the original uses every element that the copy and the untested loops will.

    The path has the nodes down to the update, each with its tests, in the order that they run.
    """
    found: list[Condition] = []
    for node, tests in path:
        found += nonempty([node] if isinstance(node, Loop) else [])
        for test in tests:
            axis = next((each for each in axes if each.counters == counters(test)), None)
            passed = _is_passed(margin(test) or ZERO, axis) if axis else [test]
            found += [Condition(each, _IRREGULAR) for each in passed]
    found += [Condition(test, _IRREGULAR) for axis in axes for test in _is_covered(axis)]
    kept: list[Condition] = []
    for each in found:
        kept += [] if holds(each.test, [earlier.test for earlier in kept]) else [each]
    return kept


def _is_passed(slack: Poly, axis: Axis) -> Iterator[Expr]:
    """Tests that each iteration of one loop passes the edge test in some of the other's."""
    yield from (at_least(slide.step, 1) for slide in axis.slides)
    low, high = axis.position - slack, axis.position + slack
    for slide in axis.slides:
        others = axis.size - 1 - slide.reach
        yield at_least(high, slide.reach) if counters(low) else at_least(others, low)


def _is_covered(axis: Axis) -> Iterator[Expr]:
    """Tests that no position is left out, and that no step jumps over the whole image."""
    yield at_least(axis.first)
    for slide in axis.slides:
        yield from (at_least(high + 1 - axis.first, slide.step) for high in axis.highs)
    ways = [
        [at_least(ONE, fine.step), *(at_least(fine.loop.trips, o.step) for o in others)]
        for fine in axis.slides
        for others in [[slide for slide in axis.slides if slide is not fine]]
    ]
    runs = [each.test for each in nonempty(slide.loop for slide in axis.slides)]
    open_ways = [[test for test in way if not holds(test, runs)] for way in ways]
    if all(open_ways):
        yield connected("||", [connected("&&", way) for way in open_ways])
