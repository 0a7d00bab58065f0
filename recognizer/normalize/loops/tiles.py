"""A loop over tiles and the loops within a tile become one loop over the whole range.

    for (t = 0; t < tiles; t++) ... for (u = 0; u < min(T, n - T*t); u++) ... x[T*t + u]
    for (v = 0; v < n; v++) ... x[v]

With `T` trips in every tile, this also folds two dimensions that are only ever used as one.
"""

from dataclasses import replace

from recognizer.ir.arithmetic import added_terms
from recognizer.ir.expressions import Op, as_poly
from recognizer.ir.integers import least_of, steps_to_cover
from recognizer.ir.nest import Body, Loop, Node, all_roots, assignments, loops_in, resized
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.traversal import counters
from recognizer.normalize.loops.shapes import shifted, with_counter


def untiled(loop: Loop) -> tuple[Loop, Poly] | None:
    """The untiled loop and the tile size. The caller checks the iterations' new order."""
    if not any(added_terms(statement) for statement, _ in assignments(loop.body)):
        return None
    for inner in loops_in(loop.body):
        if found := _tiling(loop, inner.trips):
            size, whole = found
            body = _without_points(loop.body, loop, set(least_of(inner.trips)), size)
            if body is not None:
                return resized(loop, whole, body), size
    return None


def _tiling(loop: Loop, trips: Poly) -> tuple[Poly, Poly] | None:
    """The size of a tile and of the whole range, if a loop of so many trips could cover a tile."""
    if not counters(trips):
        return trips, trips * loop.trips
    for edge in least_of(trips):
        size, whole = -edge.coefficient(loop.counter), edge.divide(Poly.of(loop.counter))[1]
        covers = size != ZERO and _same_quotient(loop.trips, steps_to_cover(whole, size))
        is_fixed = loop.counter not in counters(size, whole)
        if covers and is_fixed and set(least_of(trips)) == {size, edge}:
            return size, whole
    return None


def _same_quotient(one: Poly, other: Poly) -> bool:
    match one.atom, other.atom:
        case Op("/", mine), Op("/", theirs):
            return [*map(as_poly, mine)] == [*map(as_poly, theirs)]
    return one == other


def _without_points(body: Body, tiles: Loop, limits: set[Poly], size: Poly) -> Body | None:
    """Remove the loops within a tile, if every statement is in one and uses only `T*t + u`."""
    result: list[Node] = []
    for node in body:
        if not isinstance(node, Loop):
            return None
        if set(least_of(node.trips)) == limits:
            # With the tile's number gone, the point's counter has become that of the whole range.
            inside = shifted(node, -size * tiles.counter)
            if tiles.counter not in counters(*all_roots(inside)):
                result += with_counter(inside, node.counter, Poly.of(tiles.counter))
                continue
        deeper = _without_points(node.body, tiles, limits, size)
        if deeper is None or tiles.counter in counters(node.trips):
            return None
        result.append(replace(node, body=deeper, header=None))
    return tuple(result)
