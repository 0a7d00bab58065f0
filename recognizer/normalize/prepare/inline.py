"""Calls to small functions whose bodies are visible become those bodies."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from recognizer.analysis.liveness import escaping, named_by
from recognizer.base.limits import INLINED_NODES, TooComplex
from recognizer.frontend import lexer
from recognizer.ir.dispatch import by_value
from recognizer.ir.expressions import (
    ASSIGNMENTS,
    Call,
    Dispatch,
    Expr,
    Literal,
    Member,
    Named,
    Op,
    Target,
    Unknown,
    Variable,
    address_of,
    cast,
    deref,
)
from recognizer.ir.frozen import memoized
from recognizer.ir.statements import (
    Block,
    Declare,
    Evaluate,
    Function,
    Jump,
    LoopStmt,
    Other,
    Span,
    Statement,
    assigned,
    assignment,
    declared,
    expressions,
    local_names,
    map_blocks,
    map_expressions,
    mentioned,
    outermost_loops,
    statements,
    with_saved_address,
)
from recognizer.ir.traversal import any_effect, children, has_effect, substitution, variables, walk
from recognizer.ir.types import Type
from recognizer.normalize.prepare.jumps import without_jumps

_MOST_STATEMENTS = 120
_Binding = tuple[Block, dict[Expr, Expr]]
"""The statements that pass an argument, and what then stands for the parameter or its parts."""


class Inliner:
    """Inlines into one function. Each expansion has variables of its own."""

    def __init__(
        self,
        caller: Function,
        definition: Callable[[int], Function | None],
        with_loops: bool = True,
        stays_a_call: Callable[[Call], bool] = lambda _: False,
        pure_targets: Callable[[Call, Function], tuple[Target, ...]] = lambda call, caller: (),
    ) -> None:
        self._pure_targets = pure_targets
        self._stays_a_call = stays_a_call
        self.budget = INLINED_NODES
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

    def is_reachable(self, node: Expr) -> bool:
        """Whether it is a variable that a pointer may lead to."""
        is_global = isinstance(node, Variable) and node.storage == "global"
        return is_global or node in _reachable(self._caller)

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
        if _outer_names(callee) & local_names(self._caller) or self._is_recursive(callee):
            return None
        self.inlined.append(callee)
        return callee

    def _is_recursive(self, function: Function) -> bool:
        """Inlining a function that calls itself twice would double the code at each level."""
        return any(key == function.key for key, _ in self._called_from(function))

    def _called_from(self, function: Function) -> Iterator[tuple[int, Function | None]]:
        """The transitive callees' keys, each with its definition if that can be inlined."""
        reached, seen = [function], set[int]()
        for each in reached:
            for key in sorted(_callees(each) - seen):
                seen.add(key)
                callee = self._definition(key)
                callee = callee if callee and _is_inlinable(callee) else None
                reached += [callee] if callee else []
                yield key, callee

    def stays_a_call(self, call: Call) -> bool:
        """A call that came from an inlined body stays only if no local hides its name."""
        is_local = _first_name(call.name) in local_names(self._caller)
        is_hidden = is_local and call.name not in _called_names(self._caller)
        return not is_hidden and self._stays_a_call(call)

    def without_copies(self, call: Call) -> Call:
        """A function that changes nothing may read a vector that it takes by value in place."""
        args = tuple(map(_copied_vector, call.args))
        callee = None if args == call.args or call.callee is None else self._definition(call.callee)
        return replace(call, args=args) if callee and self._changes_nothing(callee) else call

    def dispatched(self, call: Call, dispatch: Dispatch) -> Call:
        """An indirect call counts as pure if it may reach a pure function. A guard tests that."""
        targets = self._pure_targets(call, self._caller)
        pure = replace(call, pure=True, dispatch=replace(dispatch, targets=targets))
        return by_value(pure) if targets else call

    def expand(self, callee: Function, call: Call, span: Span) -> tuple[Block, Expr] | None:
        """The statements that replace a call with pure arguments, and the call's value."""
        body = tuple(each for each in callee.body if not _does_nothing(each))
        only_returns = len(body) == 1 and isinstance(body[0], Jump)
        values: dict[Expr, Expr] = {
            variable: replace(variable, name=variable.name.lstrip("_"), key=next(self._keys))
            for variable in sorted(declared(body), key=repr)
        }
        block: Block = ()
        used = mentioned(body)
        for parameter, passed in zip(callee.parameters, call.args, strict=True):
            if parameter in used:
                if (binding := self._bind(callee, body, parameter, passed, span)) is None:
                    return None
                block += binding[0]
                values |= binding[1]
        self.budget -= sum(len(walk(values[n])) if n in values else 1 for n in expressions(body))
        if self.budget < 0:
            if self.has_inlined_a_loop:  # the nest is tried again without other functions' loops
                return None
            raise TooComplex(f"its calls, once inlined, have more than {INLINED_NODES:,} nodes")
        body = _at_call(map_expressions(body, substitution(values)), span)
        if only_returns and isinstance(body[0], Jump) and body[0].value:
            return block, body[0].value
        result = self.temporary("result", call.type)

        def store(jump: Jump) -> Block:
            return (assignment(result, jump.value, span),) if jump.value else ()

        if (straight := without_jumps(body, "return", store)) is None:
            return None
        if not call.type.is_scalar and not _returns_a_plain_object(callee):
            return (block + straight, Literal(0, call.type)) if call.type.name == "void" else None
        return (*block, Declare(result, span), *straight), result

    def _bind(
        self, callee: Function, body: Block, parameter: Variable, passed: Expr, span: Span
    ) -> _Binding | None:
        match passed:
            case Op("temporary", (value,)) if not value.type.is_scalar:
                return self._bind_object(callee, body, deref(parameter), value, span)
            case Op("temporary", (value,)) if _reads_first(body) and self._changes_nothing(callee):
                return (), {parameter: cast(address_of(value), parameter.type)}
            case Op("temporary", (value,)):
                block, copy = self.copy_of(parameter.name, value, value.type, span)
                return block, {parameter: cast(address_of(copy), parameter.type)}
        if not parameter.type.is_scalar:
            return self._bind_object(callee, body, parameter, passed, span)
        is_changed = parameter in assigned(body) | _addressed(body)
        if not is_changed and (_is_constant(passed) or _reads_first(body)):
            return (), {parameter: cast(passed, parameter.type)}
        block, copy = self.copy_of(parameter.name, passed, parameter.type, span)
        return block, {parameter: copy}

    def _bind_object(
        self, callee: Function, body: Block, copy: Expr, original: Expr, span: Span
    ) -> _Binding | None:
        """Pass a struct by value. The original serves as the copy only if neither changes."""
        if original.type != copy.type:
            return None  # only the part that is its base class is copied
        (parameter,) = variables(copy)
        block, place = (
            ((), original)
            if _reads_first(body)
            else with_saved_address(original, partial(self.temporary, parameter.name), span)
        )
        values: dict[Expr, Expr] = {parameter: place if copy is parameter else address_of(place)}
        is_safe = self._is_out_of_reach(original, callee) and _only_reads(callee, copy)
        if is_safe or self._changes_nothing(callee) or _only_stores_elsewhere(body, parameter):
            return block, values
        block, own = self.copy_of(parameter.name, original, copy.type, span)
        return block, {parameter: own if copy is parameter else address_of(own)}

    def _is_out_of_reach(self, place: Expr, callee: Function) -> bool:
        """Whether it is one of the caller's own variables, which no pointer leads to."""
        caller = self._caller
        if not isinstance(place, Variable) or callee.captures or place in _reachable(caller):
            return False
        return place in caller.parameters or place in declared(caller.body)

    def copy_of(self, name: str, value: Expr, type: Type, span: Span) -> tuple[Block, Variable]:
        copy = self.temporary(name, type)
        return (Declare(copy, span), assignment(copy, cast(value, type), span)), copy

    def _changes_nothing(self, function: Function) -> bool:
        """Whether it and all that it calls store only in their own numbers and pointers."""
        return _stores_only_in_own_scalars(function) and all(
            callee and _stores_only_in_own_scalars(callee)
            for _, callee in self._called_from(function)
        )


@memoized
def _is_inlinable(function: Function) -> bool:
    inside = statements(function.body)
    is_small = len(inside) <= _MOST_STATEMENTS
    return function.portable and is_small and not any(isinstance(each, Other) for each in inside)


@memoized
def _callees(function: Function) -> set[int]:
    calls = (node for node in expressions(function.body) if isinstance(node, Call))
    return {call.callee for call in calls if call.callee is not None}


@memoized
def _outer_names(function: Function) -> set[str]:
    used = expressions(function.body)
    names = {v.name for v in mentioned(function.body) - function.captures if v.storage == "global"}
    texts = " ".join(node.text for node in used if isinstance(node, Named))
    names.update(lexer.identifiers(lexer.encode(texts)))
    names.update(node.name for node in used if isinstance(node, Call) and node.pure)
    aliases = {each.type.leaf.alias for each in (*used, *declared(function.body))}
    names.update(alias for alias in aliases if alias)
    return names | set(map(_first_name, names)) - {""}


def _first_name(name: str) -> str:
    return re.split("::|<", name)[0]


@memoized
def _called_names(function: Function) -> set[str]:
    calls = (node for node in expressions(function.body) if isinstance(node, Call))
    own = {each.name for each in (*declared(function.body), *function.parameters)}
    return {call.name for call in calls} - own


def _returns_a_plain_object(function: Function) -> bool:
    """The making of any other object is not modelled, and the call is the better reason to give."""
    made = (each for each in expressions(function.body) if each.type == function.result)
    unknown = (each for each in made if isinstance(each, Unknown | Call))
    is_known = all(isinstance(each, Call) and each.callee is not None for each in unknown)
    return function.result.kind == "record" and is_known


def _does_nothing(statement: Statement) -> bool:
    """Whether it is what remains of an `assert` that this build leaves out."""
    match statement:
        case Evaluate(Op(",", (Literal(), Literal()))):
            return True
    return False


def _copied_vector(argument: Expr) -> Expr:
    """What the argument is a copy of, if that is a standard vector of numbers; else itself."""
    match argument:
        case Unknown(what, (original,), type) if what.startswith("the constructor of"):
            is_standard = type.template in ("vector", "valarray") and "," not in type.name
            if is_standard and type.leaf.is_floating and original.type == type:
                return original
    return argument


def _is_constant(argument: Expr) -> bool:
    """Whether an argument has one value whatever the callee does."""
    match argument:
        case Literal() | Op("address", (Variable(),)):
            return True
    return False


def _reads_first(body: Block) -> bool:
    """Whether a body is one expression that changes nothing before it has used its parameters."""
    match body:
        case (Evaluate(Op(op, args)),) if op in ASSIGNMENTS:
            return not any(map(any_effect, args))
        case (Jump(),):
            return not any(map(has_effect, expressions(body)))
    return False


def _addressed(body: Block) -> set[Expr]:
    return {n.args[0] for n in expressions(body) if isinstance(n, Op) and n.op == "address"}


@memoized
def _stores_only_in_own_scalars(function: Function) -> bool:
    """Calls to functions that have a definition are not looked into."""
    own = declared(function.body).union(function.parameters)
    for node in filter(has_effect, expressions(function.body)):
        match node:
            case Op("check") | Call(callee=int()):
                pass
            case Op(_, (target, *_)) if target in own and target.type.is_scalar:
                pass
            case _:
                return False
    return True


@memoized
def _reachable(function: Function) -> set[Variable]:
    """The variables that escape, or that have an array or a container among their members."""
    found = set(escaping(function))
    for node in expressions(function.body):
        if isinstance(node, Op) and node.op in ("decay", "data", "lambda", "temporary"):
            found.update(*map(named_by, node.args))
    return found


def _only_reads(function: Function, parameter: Expr) -> bool:
    changes = (n for n in expressions(function.body) if isinstance(n, Op) and has_effect(n))
    changed = _reachable(function).union(*(named_by(each.args[0]) for each in changes))
    return isinstance(parameter, Variable) and parameter not in changed


def _only_stores_elsewhere(body: Block, parameter: Variable) -> bool:
    """Whether the body is one store, made after all its reads, that cannot be in the parameter."""
    if not _reads_first(body) or not isinstance(body[0], Evaluate):
        return False
    return parameter not in variables(children(body[0].value)[0])


def _at_call(block: Block, span: Span) -> Block:
    """The statements as if written at the call."""

    def moved(statement: Statement) -> Statement:
        match statement:
            case Evaluate(value):
                return Evaluate(value, span)
            case LoopStmt():
                return replace(statement, span=span, header=None, scope=None)
        return replace(statement, span=span)

    return tuple(map_blocks(moved(each), lambda inner: _at_call(inner, span)) for each in block)
