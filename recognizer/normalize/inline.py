"""Calls to small functions whose bodies are visible become those bodies."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from recognizer import text as lexer
from recognizer.ir.expressions import (
    ASSIGNMENTS,
    Call,
    Expr,
    Literal,
    Member,
    Named,
    Op,
    Variable,
    address_of,
    cast,
)
from recognizer.ir.frozen import remembered
from recognizer.ir.statements import (
    Block,
    Declare,
    Evaluate,
    Function,
    Jump,
    Other,
    Repeat,
    Span,
    Statement,
    anchored,
    assigned,
    assignment,
    declared,
    expressions,
    map_blocks,
    map_expressions,
    mentioned,
    outermost_loops,
    statements,
)
from recognizer.ir.traversal import any_effect, has_effect, substitution
from recognizer.ir.types import Type
from recognizer.normalize.jumps import without_jumps

_MOST_STATEMENTS = 120


class Inliner:
    """Inlines into one function. Each expansion has variables of its own."""

    def __init__(
        self,
        caller: Function,
        definition: Callable[[int], Function | None],
        with_loops: bool = True,
        stays_a_call: Callable[[Call], bool] = lambda _: False,
    ) -> None:
        self.stays_a_call = stays_a_call
        self._with_loops = with_loops
        self.inlined: list[Function] = []
        self._definition = definition
        self._caller = caller
        self._keys: Iterator[int] = count(-1, -1)

    @property
    def has_inlined_a_loop(self) -> bool:
        return any(any(outermost_loops(callee.body)) for callee in self.inlined)

    def temporary(self, name: str, type: Type) -> Variable:
        return Variable(name.lstrip("_"), type, next(self._keys))

    def methods(self, member: Member) -> list[Function]:
        """The public methods of a private member's class."""
        found = map(self._definition, member.methods or ())
        return [method for method in found if method and method.owner and method.result.is_scalar]

    def callee(self, call: Call) -> Function | None:
        """The function called, if its body would mean the same here."""
        callee = self._definition(call.callee) if call.callee is not None else None
        if callee is None or not _is_inlinable(callee) or len(callee.parameters) != len(call.args):
            return None
        has_loops = any(outermost_loops(callee.body))
        if callee.home not in (None, self._caller.span) or (has_loops and not self._with_loops):
            return None
        if _outer_names(callee) & _local_names(self._caller) or self._is_recursive(callee):
            return None
        self.inlined.append(callee)
        return callee

    def _is_recursive(self, function: Function) -> bool:
        """Inlining one that calls itself twice would double the code at each level."""
        reached, seen = [function], set[int]()
        for each in reached:
            keys = _callees(each) - seen
            seen |= keys
            reached += (f for f in map(self._definition, sorted(keys)) if f and _is_inlinable(f))
        return function.key in seen

    def expand(self, callee: Function, call: Call, span: Span) -> tuple[Block, Expr] | None:
        """The statements that stand for a call with pure arguments, and then its value."""
        body = tuple(each for each in callee.body if not _does_nothing(each))
        only_returns = len(body) == 1 and isinstance(body[0], Jump)
        changed, used = assigned(body) | _addressed(body), mentioned(body)
        values: dict[Expr, Expr] = {
            variable: replace(variable, name=variable.name.lstrip("_"), key=next(self._keys))
            for variable in sorted(declared(body), key=repr)
        }
        block: Block = ()
        for parameter, passed in zip(callee.parameters, call.args, strict=True):
            if parameter not in used:
                continue
            if (bound := _temporary_bound(passed)) and not _is_inert(body):
                copy = self.temporary(parameter.name, bound.type)
                block += Declare(copy, span), assignment(copy, bound, span)
                passed = address_of(copy)
            if not parameter.type.is_scalar:
                is_sliced = passed.type.kind == "record" and passed.type != parameter.type
                if is_sliced or parameter in assigned(body) or _assigns_members(body):
                    return None
                found, values[parameter] = (
                    ((), passed)
                    if _is_inert(body)
                    else anchored(passed, partial(self.temporary, parameter.name), span)
                )
                block += found
            elif parameter not in changed and (_is_fixed(passed) or _is_inert(body)):
                values[parameter] = cast(passed, parameter.type)
            else:
                copy = values[parameter] = self.temporary(parameter.name, parameter.type)
                block += Declare(copy, span), assignment(copy, cast(passed, copy.type), span)
        body = _at(map_expressions(body, substitution(values)), span)
        if only_returns and isinstance(body[0], Jump) and body[0].value:
            return block, body[0].value
        result = self.temporary("result", call.type)

        def store(jump: Jump) -> Block:
            return (assignment(result, jump.value, span),) if jump.value else ()

        if (straight := without_jumps(body, "return", store)) is None:
            return None
        if not call.type.is_scalar:
            return (block + straight, Literal(0, call.type)) if call.type.name == "void" else None
        return (*block, Declare(result, span), *straight), result


@remembered
def _is_inlinable(function: Function) -> bool:
    inside = statements(function.body)
    is_small = len(inside) <= _MOST_STATEMENTS
    return function.portable and is_small and not any(isinstance(each, Other) for each in inside)


@remembered
def _callees(function: Function) -> set[int]:
    calls = (node for node in expressions(function.body) if isinstance(node, Call))
    return {call.callee for call in calls if call.callee is not None}


@remembered
def _local_names(function: Function) -> frozenset[str]:
    return function.shadows.union(v.name for v in (*declared(function.body), *function.parameters))


@remembered
def _outer_names(function: Function) -> set[str]:
    used = expressions(function.body)
    names = {v.name for v in mentioned(function.body) - function.captures if v.storage == "global"}
    texts = " ".join(node.text for node in used if isinstance(node, Named))
    names.update(lexer.identifiers(lexer.encode(texts)))
    names.update(node.name for node in used if isinstance(node, Call) and node.pure)
    return names | {re.split("::|<", name)[0] for name in names} - {""}


def _does_nothing(statement: Statement) -> bool:
    """An assertion that this build leaves out, for one."""
    match statement:
        case Evaluate(Op(",", (Literal(), Literal()))):
            return True
    return False


def _temporary_bound(argument: Expr) -> Expr | None:
    """The value, if the argument is a reference to one that has no place of its own."""
    match argument:
        case Op("address", (value,)) if value.type.is_scalar:
            inner = value.value if isinstance(value, Named) else value
            chosen = isinstance(inner, Op) and inner.op in ("deref", "?:", ",")
            return None if chosen or isinstance(inner, Variable | Member) else value
    return None


def _is_fixed(argument: Expr) -> bool:
    """Whether an argument has one value whatever the callee does."""
    match argument:
        case Literal() | Op("address", (Variable(),)):
            return True
    return False


def _is_inert(body: Block) -> bool:
    """Whether a body is one expression that changes nothing before it has used its parameters."""
    match body:
        case (Evaluate(Op(op, args)),) if op in ASSIGNMENTS:
            return not any(map(any_effect, args))
        case (Jump(),):
            return not any(map(has_effect, expressions(body)))
    return False


def _addressed(body: Block) -> set[Expr]:
    return {n.args[0] for n in expressions(body) if isinstance(n, Op) and n.op == "address"}


def _assigns_members(body: Block) -> bool:
    """A struct passed by value can stand for its copy only while neither changes."""
    return any(
        isinstance(node, Op) and has_effect(node) and _is_part_of_struct(node.args[0])
        for node in expressions(body)
    ) or any(isinstance(node, Call) and not node.pure for node in expressions(body))


def _is_part_of_struct(place: Expr) -> bool:
    match place:
        case Op("deref" | "+" | "-" | "decay", (inner, *_)):
            return inner.type.kind == "array" or (
                isinstance(inner, Op) and _is_part_of_struct(inner)
            )
    return isinstance(place, Member) or not place.type.is_scalar


def _at(block: Block, span: Span) -> Block:
    """The statements as if written at the call."""

    def moved(statement: Statement) -> Statement:
        match statement:
            case Evaluate(value):
                return Evaluate(value, span)
            case Repeat():
                return replace(statement, span=span, header=None, scope=None)
        return replace(statement, span=span)

    return tuple(map_blocks(moved(each), lambda inner: _at(inner, span)) for each in block)
