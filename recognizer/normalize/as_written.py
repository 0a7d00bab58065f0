"""The form from which parallel loops are made: only loops and addresses are normalized.

Temporaries, accumulators and integer arithmetic on data stay as the user wrote them. An inner loop
may be uncounted or have a `break`, and a function of numbers alone may stay a call.
"""

from dataclasses import replace
from functools import cache

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.liveness import Liveness
from recognizer.ir.expressions import Call, Target
from recognizer.ir.nest import Nest, Opaque, Require, nodes, variable_of
from recognizer.ir.program import Program
from recognizer.ir.statements import (
    LINKED_KEYS,
    Assumption,
    Function,
    LoopStmt,
    Span,
    all_loops,
    expressions,
    mentioned,
    statements,
)
from recognizer.ir.types import Type
from recognizer.normalize.induction.counted import count_function_body
from recognizer.normalize.pipeline import AS_WRITTEN, Trace, run
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.side_effects import plain_statements


class AsWritten:
    """Takes a program that has not been through `prepare`, so its variables are the source's."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._pending: set[int] = set()
        self._closed_function = cache(self._as_closed)

    def nest(
        self,
        loop: LoopStmt,
        function: Function,
        liveness: Liveness,
        trace: Trace | None = None,
        is_vouched: bool = False,
    ) -> Nest:
        """The user vouches for whatever an indirect call reaches, so that needs no test."""
        targets = (lambda call, caller: ()) if is_vouched else self.pure_targets
        inliner = Inliner(function, self._program.definition, True, self._stays_a_call, targets)
        nest = run(AS_WRITTEN, loop, function, liveness, [inliner], trace)[0]
        return replace(nest, is_vouched=is_vouched)

    def pure_targets(self, call: Call, caller: Function) -> tuple[Target, ...]:
        return tuple(filter(None, map(self.if_pure, self._program.targets(call, caller))))

    def if_pure(self, target: Target) -> Target | None:
        """Without the arguments that are no numbers, which it must not use."""
        if target.key is None:
            return target
        function, found = self._program.definition(target.key), self._closed_function(target.key)
        if not function or not found or not all(map(_is_about_precision, found[0].assumptions)):
            return None
        pairs = zip(target.used, function.parameters, strict=True)
        return replace(target, used=tuple(at for at, each in pairs if each in found[0].parameters))

    def stays_in_its_file(self, call: Call) -> bool:
        """Another file's pure function is not copied, unless it is a term that a rule may match."""
        function = None if call.callee is None else self._program.definition(call.callee)
        if not function or not function.is_linked:
            return False
        has_calls = any(isinstance(each, Call) for each in expressions(function.body))
        return (has_calls or len(statements(function.body)) > 1) and self._stays_a_call(call)

    def _stays_a_call(self, call: Call) -> bool:
        """Integer helpers without loops are inlined, since they often make a subscript."""
        if call.callee is None or call.callee in self._pending or call.callee >= LINKED_KEYS:
            return False
        found = self.pure_function(call.callee)
        if found is None or len(found[0].parameters) != len(call.args):
            return False
        return call.type.is_floating or bool(all_loops(found[0].body))

    def pure_function(self, key: int) -> tuple[Function, Nest] | None:
        """The function and its body, if it maps numbers to a number and touches nothing else.

        One with build assumptions must be inlined, so that the nest's guard tests them.
        """
        found = self._closed_function(key)
        return found if found and not found[0].assumptions else None

    def _as_closed(self, key: int) -> tuple[Function, Nest] | None:
        """Without any pointers that it ignores, and with the assumptions of all that it inlines."""
        function = self._program.definition(key)
        if not function or not function.portable or not function.body or function.captures:
            return None
        used = mentioned(function.body)
        parameters = tuple(p for p in function.parameters if p in used or p.type.kind != "pointer")
        types = [function.result, *(parameter.type for parameter in parameters)]
        if any(type.kind not in ("real", "integer") for type in types):
            return None
        self._pending.add(key)
        inliner = Inliner(function, self._program.definition, stays_a_call=self._stays_a_call)
        try:
            block = plain_statements(function.body, inliner)
        finally:
            self._pending.discard(key)
        assumptions = tuple(each for f in (function, *inliner.inlined) for each in f.assumptions)
        function = replace(function, parameters=parameters, assumptions=assumptions)
        body = count_function_body(block, function.span)
        own = body.private.union(function.parameters)
        outside = (variable_of(access.place) for access in AccessSet(body.body).accesses)
        if any(isinstance(node, Opaque | Require) for node, _ in nodes(body.body)):
            return None
        closed = all(each and (each in own or each.value is not None) for each in outside)
        return (function, body) if closed else None


def _is_about_precision(assumed: tuple[Span, Assumption]) -> bool:
    """A function is as pure in `float` as in `double`."""
    return isinstance(assumed[1], Type) and assumed[1].kind == "real"
