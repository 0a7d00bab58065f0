"""Which of the program's functions map numbers to a number, and touch no memory that may change."""

from dataclasses import replace
from functools import cache

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.liveness import escaping
from recognizer.ir.expressions import Call, Expr, Member, Op, Target, Unknown, Variable, deref
from recognizer.ir.nest import Nest, Opaque, Require, nodes, variable_of
from recognizer.ir.program import Program
from recognizer.ir.statements import (
    LINKED_KEYS,
    Evaluate,
    Function,
    Statement,
    all_loops,
    assigned,
    expressions,
    map_expressions,
    mentioned,
    statements,
)
from recognizer.ir.traversal import any_effect, rewrite, substitution, variables
from recognizer.ir.types import Type
from recognizer.normalize.induction.counted import count_function_body
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.side_effects import plain_statements


class Purity:
    """Takes a program that has not been through `prepare`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._pending: set[int] = set()
        self._closed = cache(self._as_closed)

    def pure_function(self, key: int) -> tuple[Function, Nest] | None:
        """The function and its body, if that can be copied to a device.

        One with build assumptions must be inlined, so that the nest's guard tests them.
        """
        found = self._closed(key, frozenset())
        if not found or found[0].assumptions:
            return None
        return found if all(each and each.value is not None for each in _outer(*found)) else None

    def stays_a_call(self, call: Call) -> bool:
        """Integer helpers without loops are inlined, since they often make a subscript."""
        if call.callee is None or call.callee in self._pending or call.callee >= LINKED_KEYS:
            return False
        found = self._closed(call.callee, frozenset())
        if not found or found[0].assumptions or len(found[0].parameters) != len(call.args):
            return False
        if any(each.type.kind == "pointer" for each in call.args):
            return False
        if not found[0].is_linked and not self.pure_function(call.callee):
            return False  # once it is inlined, a kernel can be given its tables
        return call.type.is_floating or bool(all_loops(found[0].body))

    def stays_in_its_file(self, call: Call) -> bool:
        """Another file's pure function is not copied, unless it is a term that a rule may match."""
        function = None if call.callee is None else self._program.definition(call.callee)
        if not function or not function.is_linked:
            return False
        nested = (each for each in expressions(function.body) if isinstance(each, Call))
        has_tables = any(
            each.key >= LINKED_KEYS and each.is_constant for each in mentioned(function.body)
        )
        is_term = not any(nested) and not has_tables and len(statements(function.body)) == 1
        return not is_term and self.stays_a_call(call)

    def pure_targets(self, call: Call, caller: Function) -> tuple[Target, ...]:
        return tuple(filter(None, map(self.if_pure, self._program.targets(call, caller))))

    def if_pure(self, target: Target) -> Target | None:
        """With only the arguments that it uses. It is as pure in `float` as in `double`."""
        if target.key is None:
            return target
        function = self._program.definition(target.key)
        if not function or not (found := self._closed(target.key, target.constants)):
            return None
        if not all(isinstance(a, Type) and a.kind == "real" for _, a in found[0].assumptions):
            return None
        pairs = zip(target.used, function.parameters, strict=True)
        kept = {each.key for each in found[0].parameters}
        return replace(target, used=tuple(at for at, each in pairs if each.key in kept))

    def _as_closed(self, key: int, constants: frozenset[str]) -> tuple[Function, Nest] | None:
        """Without the pointers that it ignores, and with the assumptions of all that it inlines.

        It takes by value what it only reads by reference. `constants` names the members of `this`
        that never change.
        """
        function = self._program.definition(key)
        if not function or not function.portable or not function.body or function.captures:
            return None
        block = tuple(each for each in function.body if not _declares_a_constant(each))
        if constants:
            block = map_expressions(block, lambda e: rewrite(e, lambda n: _fixed(n, constants)))
        views = {
            p: _as_value(p)
            for p in function.parameters
            if p.reference and p.type.pointee.kind == "real"
        }
        block = map_expressions(block, substitution({deref(p): v for p, v in views.items()}))
        used = mentioned(block)
        changed = assigned(block) | escaping(replace(function, body=block))
        if not used.isdisjoint(views) or not changed.isdisjoint(views.values()):
            return None
        listed = (views.get(each, each) for each in function.parameters)
        parameters = tuple(each for each in listed if each in used or each.type.kind != "pointer")
        types = [function.result, *(parameter.type for parameter in parameters)]
        if not block or any(type.kind not in ("real", "integer") for type in types):
            return None
        self._pending.add(key)
        inliner = Inliner(function, self._program.definition, stays_a_call=self._is_copied_along)
        try:
            block = plain_statements(block, inliner)
        finally:
            self._pending.discard(key)
        assumptions = tuple(each for f in (function, *inliner.inlined) for each in f.assumptions)
        function = replace(function, parameters=parameters, assumptions=assumptions)
        body = count_function_body(block, function.span)
        if any(isinstance(node, Opaque | Require) for node, _ in nodes(body.body)):
            return None
        is_closed = all(
            v and (v.is_constant or v.value is not None) for v in _outer(function, body)
        )
        return (function, body) if is_closed else None

    def _is_copied_along(self, call: Call) -> bool:
        return self.stays_a_call(call) and bool(call.callee and self.pure_function(call.callee))


def _outer(function: Function, body: Nest) -> list[Variable | None]:
    """The variables that it uses besides its own. None is memory that has no name."""
    own = body.private.union(function.parameters)
    used = (variable_of(access.place) for access in AccessSet(body.body).accesses)
    return [each for each in used if each not in own]


def _declares_a_constant(statement: Statement) -> bool:
    """Whether it is a `static const` whose value depends on no argument."""
    match statement:
        case Evaluate(Unknown("a static variable", (Variable(is_constant=True), *value))):
            return not variables(*value) and not any(map(any_effect, value))
    return False


def _as_value(reference: Variable) -> Variable:
    return replace(reference, type=reference.type.pointee, reference=False)


def _fixed(node: Expr, constants: frozenset[str]) -> Expr:
    match node:
        case Member(Op("deref", (Variable("this") as this,)), name) if name in constants:
            return Variable(name, node.type, this.key, "global", is_constant=True)
    return node
