"""A test that only cuts a loop short becomes part of its bound.

for (u = 0; u < 8; u++) if (8*t + u < n) ...       for (u = 0; u < min(8, n - 8*t); u++) ...
"""

from functools import partial

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.ranges import can_be_reached, nonnegative, reached
from recognizer.analysis.sentinels import TOO_LARGE, moderate_limits
from recognizer.analysis.traps import may_trap
from recognizer.ir import nest as ir
from recognizer.ir.expressions import Expr
from recognizer.ir.integers import conjuncts, connected, extreme, least_of, margin
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import counters


def clip_loops(nest: ir.Nest) -> ir.Nest:
    memory = AccessSet(nest.body)
    conditions: list[ir.Condition] = []

    def clip(body: ir.Body, context: ir.Context) -> ir.Body:
        return tuple(clip_one(node, context) for node in body)

    def clip_one(node: ir.Node, context: ir.Context) -> ir.Node:
        if not isinstance(node, ir.Loop | ir.Branch):
            return node
        node = ir.map_bodies(node, partial(clip, context=(*context, node)))
        if not isinstance(node, ir.Loop) or not (found := _clipped(node, memory)):
            return node
        clipped, test = found
        if (needed := _runs_at_all(node, context) if may_trap(test) else []) is None:
            return node
        trips = ir.loops_in((clipped,))[0].trips
        limits = (each for part in least_of(trips) for each in moderate_limits(part))
        conditions.extend([*needed, *(ir.Condition(each, TOO_LARGE) for each in limits)])
        return clipped

    return nest.revised(clip(nest.body, ()), conditions)


def _runs_at_all(loop: ir.Loop, context: ir.Context) -> list[ir.Condition] | None:
    """The conditions under which the loop runs, so that its bound may load what its body did."""
    if nonnegative(loop.trips - 1):
        return []
    if counters(loop.trips):
        return None
    if not may_trap(loop.trips):
        return ir.nonempty([loop])
    around = ir.loops_of(context)
    is_sure = around == context and all(can_be_reached(around[: n + 1]) for n in range(len(around)))
    return reached((*around, loop)) if is_sure else None


def _clipped(node: ir.Loop, memory: AccessSet) -> tuple[ir.Node, Expr] | None:
    """The clipped loop and the test. Its other conjuncts move outside, to clip an outer loop."""
    match node:
        case ir.Loop(counter, trips, (ir.Branch(test, then, ()) as branch,)):
            tests = conjuncts(test, holds=True)
        case ir.Loop(counter, trips, (ir.Branch(test, (), then) as branch,)):
            tests = conjuncts(test, holds=False)
        case _:
            return None
    if trips == ir.ENDLESS:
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
    loop = ir.resized(node, trips, ir.without_text(then))
    return ir.Branch(connected("&&", left), (loop,), (), branch.span) if left else loop, test
