"""A test that only cuts a loop short becomes part of its bound.

for (u = 0; u < 8; u++) if (8*t + u < n) ...       for (u = 0; u < min(8, n - 8*t); u++) ...
"""

from functools import partial

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.ranges import can_be_reached, nonnegative, reached
from recognizer.analysis.sentinels import TOO_LARGE, moderate_limits
from recognizer.analysis.traps import may_trap
from recognizer.ir.expressions import Expr
from recognizer.ir.integers import conjuncts, connected, extreme, least_of, margin
from recognizer.ir.nest import (
    ENDLESS,
    Body,
    Branch,
    Condition,
    Context,
    Loop,
    Nest,
    Node,
    loops_in,
    loops_of,
    map_bodies,
    nonempty,
    resized,
    without_text,
)
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import counters


def clip_loops(nest: Nest) -> Nest:
    memory = AccessSet(nest.body)
    conditions: list[Condition] = []

    def clip(body: Body, context: Context) -> Body:
        return tuple(clip_one(node, context) for node in body)

    def clip_one(node: Node, context: Context) -> Node:
        if not isinstance(node, Loop | Branch):
            return node
        node = map_bodies(node, partial(clip, context=(*context, node)))
        if not isinstance(node, Loop) or not (found := _clipped(node, memory)):
            return node
        clipped, test = found
        if (needed := _runs_at_all(node, context) if may_trap(test) else []) is None:
            return node
        trips = loops_in((clipped,))[0].trips
        limits = (each for part in least_of(trips) for each in moderate_limits(part))
        conditions.extend([*needed, *(Condition(each, TOO_LARGE) for each in limits)])
        return clipped

    return nest.revised(clip(nest.body, ()), conditions)


def _runs_at_all(loop: Loop, context: Context) -> list[Condition] | None:
    """The conditions under which the loop runs, so that its bound may load what its body did."""
    if nonnegative(loop.trips - 1):
        return []
    if counters(loop.trips):
        return None
    if not may_trap(loop.trips):
        return nonempty([loop])
    around = loops_of(context)
    is_sure = around == context and all(can_be_reached(around[: n + 1]) for n in range(len(around)))
    return reached((*around, loop)) if is_sure else None


def _clipped(node: Loop, memory: AccessSet) -> tuple[Node, Expr] | None:
    """The clipped loop and the test. Its other conjuncts move outside, to clip an outer loop."""
    match node:
        case Loop(counter, trips, (Branch(test, then, ()) as branch,)):
            tests = conjuncts(test, holds=True)
        case Loop(counter, trips, (Branch(test, (), then) as branch,)):
            tests = conjuncts(test, holds=False)
        case _:
            return None
    if trips == ENDLESS:
        return None
    left: list[Expr] = []
    for each in tests:
        slope, limit = (margin(each) or Poly()).divide(Poly.of(counter))
        if slope.constant == -1 and counter not in counters(limit) and not memory.changes(each):
            trips = extreme("min", trips, limit + 1)
        else:
            left.append(each)
    movable = all(map(margin, left)) and counter not in counters(*left)
    if not movable or memory.changes(*left) or ((left or len(tests) > 1) and may_trap(*tests)):
        return None
    loop = resized(node, trips, without_text(then))
    return Branch(connected("&&", left), (loop,), (), branch.span) if left else loop, test
