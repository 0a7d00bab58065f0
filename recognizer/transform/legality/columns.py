"""Array reductions that need no copies, because each thread can take one column of the totals.

    for (r = 0; r < rows; r++)
        for (c = 0; c < columns; c++) total[key[r] * columns + c] += x[r * columns + c];

Each sum keeps its order. Nothing is left for the host to merge, so a data region can hold the loop.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from recognizer.analysis.ranges import entered_loops, is_rectangular
from recognizer.ir.expressions import Op
from recognizer.ir.nest import (
    UNDEFINED,
    Assign,
    Body,
    Branch,
    Loop,
    Nest,
    Node,
    all_roots,
    assignments,
    keep,
    loops_in,
    nodes,
    splice,
    variable_of,
)
from recognizer.ir.traversal import known_value, variables
from recognizer.transform.legality.loop_orders import perfect_loops
from recognizer.transform.legality.parallel_loops import Parallel
from recognizer.transform.legality.schemes import Columns, Copy, Privatized

_FEWEST_COLUMNS = 32
"""Fewer threads than a warp are better off with copies."""


def by_columns(parallel: Parallel, shared: Callable[[Nest], Parallel | None]) -> Parallel | None:
    """The loop with that scheme, if it can have it. `shared` checks a plain parallel loop."""
    scheme, body = parallel.scheme, parallel.nest.body
    if not isinstance(scheme, Privatized) or scheme.searches or not scheme.copies:
        return None
    is_plain = all(isinstance(node, Assign | Loop | Branch) for node, _ in nodes(body))
    accesses = [access for each in scheme.copies for access in each.accesses]
    innermost = {each.loops[-1] for each in accesses}
    if parallel.reductions or parallel.lasts or not is_plain or len(innermost) > 1:
        return None
    (column,), stores = innermost, {each.node for each in accesses}
    if not (_has_threads(column, parallel) and all(_is_by(column, e) for e in scheme.copies)):
        return None
    needed = _with_their_inputs(stores, body)
    sums = keep(body, needed.__contains__)
    written = {*parallel.memory.written} - {each.storage for each in accesses}
    users = {
        each for node, around in assignments(body) if node in needed for each in (node, *around)
    }
    reads_results = any(
        each.node in users and each.storage in written and each.place not in parallel.private
        for each in parallel.memory.accesses
    )
    around = {each.counter for each in accesses[0].loops}
    if reads_results or {each.counter for each in loops_in(sums)} != around:
        return None
    if not _passes_nothing_on(column, sums):
        return None
    rest = keep(body, lambda node: node not in stores)
    if all(variable_of(each.target) in parallel.private for each, _ in assignments(rest)):
        return replace(parallel, scheme=Columns(column, sums, ()))
    rows = _rows(shared(replace(parallel.nest, body=rest)), parallel, rest)
    return replace(parallel, scheme=Columns(column, sums, rows))


def _has_threads(column: Loop, parallel: Parallel) -> bool:
    """Whether it is an inner loop whose trips the guard has found to be positive."""
    is_fixed = is_rectangular([column]) and not parallel.memory.changes(column.trips)
    is_wide = (known_value(column.trips) or _FEWEST_COLUMNS) >= _FEWEST_COLUMNS
    return is_fixed and is_wide and column in entered_loops(parallel.nest.body)[1:]


def _is_by(column: Loop, copy: Copy) -> bool:
    """Whether each offset is the column's counter plus whole rows."""
    for each in copy.accesses:
        start = each.offset - column.counter
        is_total = isinstance(each.node, Assign) and each.place == each.node.target
        if not is_total or start.divide(column.trips)[0] * column.trips != start:
            return False
    return copy.operator is not None


def _with_their_inputs(stores: Collection[Node], body: Body) -> set[Node]:
    """With each assignment to a variable that they, or the loops and tests around them, read."""
    found, size = set(stores), 0
    while size != (size := len(found)):
        read = variables(*all_roots(keep(body, found.__contains__)))
        found.update(x for x, _ in assignments(body) if x.target in read and not _declares(x))
    return found


def _declares(statement: Assign) -> bool:
    return isinstance(statement.value, Op) and statement.value.op == UNDEFINED


def _passes_nothing_on(column: Loop, sums: Body) -> bool:
    """Whether each variable that an iteration of the column's loop sets is its own."""
    (loop,) = (each for each in loops_in(sums) if each.counter == column.counter)
    unset = variables(*all_roots(loop.body)) & {each.target for each, _ in assignments(loop.body)}
    outside = splice(sums, lambda node, _: (node,) * (node is not loop))
    if unset & variables(*all_roots(outside)):
        return False
    for node in loop.body:
        is_first = isinstance(node, Assign) and node.target in unset
        read = [node.value] if isinstance(node, Assign) and is_first else all_roots((node,))
        if unset & variables(*read):
            return False
        unset -= {node.target} if isinstance(node, Assign) else set()
    return True


def _rows(own: Parallel | None, whole: Parallel, rest: Body) -> tuple[Loop, ...]:
    """The outer loops of the rest whose iterations are independent, under the same guard."""
    first, *inner = perfect_loops(rest)
    if own is None or own.scheme or own.reductions or not {*own.conditions} <= {*whole.conditions}:
        return (first,)
    shared = {each.counter for each in own.dimensions}
    return first, *(each for each in inner if each.counter in shared)
