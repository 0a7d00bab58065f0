"""The form from which parallel loops are made: only loops and addresses are normalized.

Temporaries, accumulators and integer arithmetic on data stay as the user wrote them. An inner loop
may be uncounted or have a `break`, and a function of numbers alone may stay a call.
"""

from functools import cache

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.liveness import Liveness
from recognizer.ir.expressions import Call
from recognizer.ir.nest import Nest, Opaque, Require, nodes, variable_of
from recognizer.ir.program import Program
from recognizer.ir.statements import (
    LINKED_KEYS,
    Function,
    LoopStmt,
    all_loops,
    expressions,
    statements,
)
from recognizer.normalize.induction.counted import count_function_body
from recognizer.normalize.pipeline import AS_WRITTEN, Trace, run
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.side_effects import plain_statements


class AsWritten:
    """Takes a program that has not been through `prepare`, so its variables are the source's."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._pending: set[int] = set()
        self.pure_function = cache(self._pure_function)

    def nest(
        self, loop: LoopStmt, function: Function, liveness: Liveness, trace: Trace | None = None
    ) -> Nest:
        return run(AS_WRITTEN, loop, function, liveness, [self._inliner(function)], trace)[0]

    def stays_in_its_file(self, call: Call) -> bool:
        """Another file's pure function is not copied, unless it is a term that a rule may match."""
        function = None if call.callee is None else self._program.definition(call.callee)
        if not function or not function.is_linked:
            return False
        has_calls = any(isinstance(each, Call) for each in expressions(function.body))
        return (has_calls or len(statements(function.body)) > 1) and self._stays_a_call(call)

    def _inliner(self, caller: Function) -> Inliner:
        return Inliner(caller, self._program.definition, stays_a_call=self._stays_a_call)

    def _stays_a_call(self, call: Call) -> bool:
        """Integer helpers without loops are inlined, since they often make a subscript."""
        if call.callee is None or call.callee in self._pending or call.callee >= LINKED_KEYS:
            return False
        found = self.pure_function(call.callee)
        if found is None or len(found[0].parameters) != len(call.args):
            return False
        return call.type.is_floating or bool(all_loops(found[0].body))

    def _pure_function(self, key: int) -> tuple[Function, Nest] | None:
        """The function and its body, if it maps numbers to a number and touches nothing else."""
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
        body = count_function_body(block, function.span)
        own = body.private.union(function.parameters)
        outside = (variable_of(access.place) for access in AccessSet(body.body).accesses)
        if any(isinstance(node, Opaque | Require) for node, _ in nodes(body.body)):
            return None
        closed = all(each and (each in own or each.value is not None) for each in outside)
        return (function, body) if closed else None
