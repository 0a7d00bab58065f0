"""The form from which kernels are made: counted loops and closed addresses, and little else.

Temporaries, accumulators and integer arithmetic on data stay as the user wrote them. An inner loop
may be uncounted or have a `break`, and a function of numbers alone may stay a call.
"""

from dataclasses import replace
from functools import cache

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.liveness import Liveness
from recognizer.ir.expressions import Call, Op, Variable
from recognizer.ir.nest import Nest, Opaque, Require, nodes, variable_of
from recognizer.ir.program import Program
from recognizer.ir.statements import Block, Function, LoopStmt, expressions, statements
from recognizer.ir.traversal import variables
from recognizer.normalize.arrays.accessors import use_public_methods
from recognizer.normalize.arrays.fields import stride_fields
from recognizer.normalize.arrays.ragged_rows import even_out_rows
from recognizer.normalize.arrays.scratch import with_scratch
from recognizer.normalize.assumptions import with_assumptions
from recognizer.normalize.induction.conditions import gather_conditions
from recognizer.normalize.induction.counted import count_as_written
from recognizer.normalize.loops.clipping import clip_loops
from recognizer.normalize.loops.flattening import unflatten
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.start import plain_statements, read_afterwards
from recognizer.normalize.reductions.fused_sums import unfuse_sums

_PASSES = (unfuse_sums, unflatten, gather_conditions, even_out_rows, clip_loops, stride_fields)


class AsWritten:
    """Works on a program that `prepare` has not touched, so its variables are those of the text."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._pending: set[int] = set()
        self.pure_function = cache(self._pure_function)

    def nest(self, loop: LoopStmt, function: Function, liveness: Liveness) -> Nest:
        inliner = self._inliner(function)
        block = plain_statements(loop.unwrapped, inliner)
        nest = count_as_written(
            block, loop.span, read_afterwards(loop, block, liveness), _steering(block)
        )
        nest = replace(with_scratch([nest], loop, function)[0], is_as_written=True)
        for change in _PASSES:
            nest = change(nest)
        return with_assumptions(
            use_public_methods(nest, function, inliner), function, inliner.inlined
        )

    def _inliner(self, caller: Function) -> Inliner:
        return Inliner(caller, self._program.definition, stays_a_call=self._stays_a_call)

    def _stays_a_call(self, call: Call) -> bool:
        """Integer helpers without loops are inlined, since they often make a subscript."""
        if call.callee is None or call.callee in self._pending:
            return False
        found = self.pure_function(call.callee)
        if found is None or len(found[0].parameters) != len(call.args):
            return False
        return call.type.is_floating or any(
            isinstance(each, LoopStmt) for each in statements(found[0].body)
        )

    def _pure_function(self, key: int) -> tuple[Function, Nest] | None:
        """A function from numbers to a number that touches nothing else, and its body."""
        function = self._program.definition(key)
        if not function or not function.portable or not function.body or function.captures:
            return None
        types = [function.result, *(parameter.type for parameter in function.parameters)]
        if any(type.kind not in ("real", "integer") for type in types):
            return None
        self._pending.add(key)
        inliner = self._inliner(function)
        try:
            block = plain_statements(function.body, inliner)
        finally:
            self._pending.discard(key)
        if any(each.assumptions for each in (function, *inliner.inlined)):
            return None  # once it is inlined, the nest's guard tests them
        body = count_as_written(block, function.span, frozenset(), set(), returns=True)
        own = body.private.union(function.parameters)
        outside = (variable_of(access.place) for access in AccessSet(body.body).accesses)
        if any(isinstance(node, Opaque | Require) for node, _ in nodes(body.body)):
            return None
        closed = all(each and (each in own or each.value is not None) for each in outside)
        return (function, body) if closed else None


def _steering(block: Block) -> set[Variable]:
    """The variables that addresses and loop tests depend on. Only they need closed forms."""
    inside = statements(block)
    roots = [node for node in expressions(block) if node.type.kind == "pointer"]
    found = variables(*roots, *(each.test for each in inside if isinstance(each, LoopStmt)))
    flows = [node.args for node in expressions(block) if isinstance(node, Op) and node.op == "="]
    while more := variables(*(value for target, value in flows if target in found)) - found:
        found |= more
    return found
