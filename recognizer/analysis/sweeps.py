"""Slices of a nest that compute one subscript, cut down to as few iterations as show its range."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from recognizer.analysis.definitions import Occurrence, movers
from recognizer.analysis.traps import may_trap
from recognizer.ir.expressions import COMPARISONS, Call, Element, Expr, Op, Unknown
from recognizer.ir.integers import at_least, is_positive
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.scans import Count, Step, Sweep, counts_in, step_roots
from recognizer.ir.traversal import counters, substitute, substitution, walk
from recognizer.ir.types import INT


def split(whole: Occurrence) -> tuple[Poly, list[Occurrence]]:
    """The terms that never move, and parts that do so independently. Fixed tests are in none."""
    terms = [Poly((term,)) for term in whole.value.terms]
    groups: list[frozenset[Expr]] = []
    for linked in filter(None, [*map(_step_movers, whole.steps), *map(movers, terms)]):
        touching = [each for each in groups if each & linked]
        groups = [*(each for each in groups if each not in touching), linked.union(*touching)]
    return sum((each for each in terms if not movers(each)), ZERO), [
        Occurrence(
            sum((each for each in terms if movers(each) & group), ZERO),
            tuple(step for step in whole.steps if _step_movers(step) & group),
        )
        for group in groups
    ]


def _step_movers(step: Step) -> frozenset[Expr]:
    return movers(step.trips) | {step.counter} if isinstance(step, Count) else movers(step)


def can_be_swept(part: Occurrence) -> bool:
    """Floating arithmetic is not repeated: a compiler may round it otherwise in each place."""
    parts = walk(part.value, *step_roots(part.steps))
    calls = (each for each in parts if isinstance(each, Call))
    is_known = not any(isinstance(each, Unknown) or each.type.is_floating for each in parts)
    return is_known and all(each.pure and each.callee is None and not each.form for each in calls)


def arrays_in(*roots: Expr | Poly) -> frozenset[Expr]:
    """The bases of the integers that the expressions load as the loops run."""
    loaded = (x for x in walk(*roots) if isinstance(x, Element) and x.type.kind == "integer")
    return frozenset(filter(None, (each.address.base for each in loaded if movers(each))))


def without_tests(part: Occurrence) -> Occurrence:
    """A wider range is quicker to find. A test that may keep out a sentinel stays.

    So do all, if what they keep out might overflow.
    """
    data = {x for x in walk(part.value) if isinstance(x, Element) and x.type.kind == "integer"}
    data = set(filter(movers, data))
    if any(each.type.bits > INT.bits for each in data):
        return part

    def is_kept(step: Step) -> bool:
        if isinstance(step, Op) and step.op in COMPARISONS and not all(map(movers, step.args)):
            return not data.isdisjoint(walk(step)) and can_be_swept(Occurrence(ZERO, (step,)))
        return isinstance(step, Count)

    return replace(part, steps=tuple(filter(is_kept, part.steps)))


def consecutive_rows(
    part: Occurrence,
) -> tuple[Count, Expr, Callable[[Poly, Poly], Occurrence]] | None:
    """For compressed rows, each of which starts where the one before it ends.

    Gives the loop over the rows and a row's start. Given the first start and the last end, the
    function gives the part as one loop over all entries.
    """
    match part.steps:
        case (Count() as rows, Count() as entries, *rest) if start := row_start(rows, entries):
            inside = _substituted(
                Occurrence(part.value, tuple(rest)),
                {entries.counter: Poly.of(entries.counter) - start},
            )
        case _:
            return None

    def flattened(first: Poly, end: Poly) -> Occurrence:
        moved = _substituted(inside, {entries.counter: first + entries.counter})
        return replace(moved, steps=(Count(entries.counter, end - first), *moved.steps))

    return None if _uses(inside, rows) else (rows, start, flattened)


def row_start(rows: Count, entries: Count) -> Expr | None:
    """The `start[i]` of an inner loop that has `start[i + 1] - start[i]` trips."""
    following: dict[Expr, Poly] = {rows.counter: Poly.of(rows.counter) + 1}
    for atom in entries.trips.atoms:
        is_loaded = isinstance(atom, Element) and counters(atom) == {rows.counter}
        if is_loaded and substitute(Poly.of(atom), following) - atom == entries.trips:
            return None if movers(rows.trips) else atom
    return None


def merged_loops(part: Occurrence) -> tuple[Occurrence, list[Expr]]:
    """Two loops that matter only through their sum or difference are one, if neither is empty."""
    match part.steps:
        case (Count() as a, Count() as b, *rest) if not (movers(a.trips) or movers(b.trips)):
            for shift in (-Poly.of(a.counter), -a.trips + a.counter + 1):
                inside = Occurrence(part.value, tuple(rest))
                inside = _substituted(inside, {b.counter: shift + b.counter})
                if not _uses(inside, a):
                    steps = (Count(b.counter, a.trips + b.trips - 1), *inside.steps)
                    return replace(inside, steps=steps), [is_positive(x.trips) for x in (a, b)]
    return part, []


def without_inner_loops(part: Occurrence, rests_on: frozenset[Expr]) -> tuple[Sweep, list[Expr]]:
    """Of a loop in which the value only rises or falls, the ends suffice, given some tests."""
    steps, low, high, provided = part.steps, part.value, part.value, list[Expr]()
    for loop in reversed(counts_in(steps)):
        at, counter = steps.index(loop), Poly.of(loop.counter)
        (slope, below), (other, above) = low.divide(counter), high.divide(counter)
        later = step_roots(steps[at + 1 :])
        if slope != other or movers(slope) or loop.counter in counters(below, above, *later):
            break
        sign = -1 if slope.terms and slope.terms[0][1] < 0 else 1
        provided += [at_least(slope * sign)] if slope.constant is None else []
        span = slope * (loop.trips - 1)
        low, high = (below, above + span) if sign > 0 else (below + span, above)
        runs, can_wait = [is_positive(loop.trips)], bool(movers(loop.trips) or may_trap(loop.trips))
        provided += [] if can_wait else runs
        steps = (*steps[:at], *runs * can_wait, *steps[at + 1 :])
    return Sweep(steps, low, high, rests_on), provided


def _substituted(part: Occurrence, values: Mapping[Expr, Poly]) -> Occurrence:
    steps = tuple(
        replace(each, trips=substitute(each.trips, values))
        if isinstance(each, Count)
        else substitution(values)(each)
        for each in part.steps
    )
    return Occurrence(substitute(part.value, values), steps)


def _uses(part: Occurrence, loop: Count) -> bool:
    return loop.counter in counters(part.value, *step_roots(part.steps))
