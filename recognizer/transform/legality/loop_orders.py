"""Interchanges that give a kernel more threads."""

from collections.abc import Callable
from dataclasses import replace

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.ranges import is_rectangular
from recognizer.ir.nest import Body, Loop, Nest, without_text, wrap
from recognizer.transform.legality.parallel_loops import Parallel


def perfect_loops(body: Body) -> list[Loop]:
    """A nest's own loop, and those with fixed trips that are each the whole body of the last."""
    found, memory = [each for each in body if isinstance(each, Loop)], AccessSet(body)
    while len(found[-1].body) == 1 and isinstance(inner := found[-1].body[0], Loop):
        if not is_rectangular([inner]) or memory.changes(inner.trips):
            break
        found.append(inner)
    return found


def movable_loops(parallel: Parallel) -> list[Loop]:
    """The perfectly nested loops that a sequential one keeps from being dimensions."""
    if parallel.scheme or parallel.reductions or parallel.lasts or parallel.nest.is_vouched:
        return []
    return perfect_loops(parallel.nest.body)[len(parallel.dimensions) + 1 :]


def with_more_dimensions(
    parallel: Parallel, shared: Callable[[Nest], Parallel | None]
) -> Parallel | None:
    """With an inner loop moved out past the sequential ones, as attention's heads past its times.

    If that loop is parallel there, no two of its iterations meet, so moving it has changed nothing.
    """
    loops, count = perfect_loops(parallel.nest.body), len(parallel.dimensions)
    for moved in movable_loops(parallel):
        order = [*loops[:count], moved, *(each for each in loops[count:] if each is not moved)]
        found = shared(replace(parallel.nest, body=without_text(wrap(order, loops[-1].body))))
        if found and not found.scheme and len(found.dimensions) > count:
            return found
    return None
