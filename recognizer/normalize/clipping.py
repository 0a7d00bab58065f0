"""A test that only cuts a loop short becomes part of its bound.

for (u = 0; u < 8; u++) if (8*t + u < n) ...       for (u = 0; u < min(8, n - 8*t); u++) ...
"""

from dataclasses import replace
from functools import partial

from recognizer.analysis.accesses import Memory
from recognizer.analysis.ranges import nonnegative, reached
from recognizer.analysis.traps import may_trap
from recognizer.ir.expressions import Expr
from recognizer.ir.integers import conjuncts, connected, extreme, margin
from recognizer.ir.nest import (
    ENDLESS,
    Body,
    Branch,
    Condition,
    Context,
    Loop,
    Nest,
    Node,
    loops_of,
    map_bodies,
    nonempty,
    without_text,
)
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import counters


def clip_loops(nest: Nest) -> Nest:
    memory = Memory(nest.body)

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
        if (needed := _tested_at_all(node, context) if may_trap(test) else []) is None:
            return node
        conditions.extend(needed)
        return clipped

    return nest.revised(clip(nest.body, ()), conditions)


def _tested_at_all(loop: Loop, context: Context) -> list[Condition] | None:
    """The conditions under which the loop runs, so that its bound may load what its body did."""
    if nonnegative(loop.trips - 1):
        return []
    around = loops_of(context)
    if counters(loop.trips) or (may_trap(loop.trips) and around != context):
        return None
    return reached((*around, loop)) if may_trap(loop.trips) else nonempty([loop])


def _clipped(node: Loop, memory: Memory) -> tuple[Node, Expr] | None:
    """The new node and the test. What is left of that moves outside, for the next loop to use."""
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
    loop = replace(node, trips=trips, body=without_text(then), header=None)
    return Branch(connected("&&", left), (loop,), (), branch.span) if left else loop, test
