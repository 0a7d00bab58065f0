"""Each side effect becomes a plain assignment of its own, and calls are inlined on the way.

sum += *l++ * *r;      becomes      old = l;  l = l + 1;  sum = sum + *old * *r;
"""

from collections.abc import Sequence
from dataclasses import replace

from recognizer.ir.expressions import (
    ASSIGNMENTS,
    INCREMENTS,
    Call,
    Expr,
    Literal,
    Named,
    Op,
    Unknown,
    cast,
)
from recognizer.ir.frozen import remembered
from recognizer.ir.statements import (
    Block,
    Declare,
    Evaluate,
    If,
    Jump,
    Repeat,
    Span,
    Statement,
    Switch,
    assignment,
    declared,
    expressions,
    map_blocks,
)
from recognizer.ir.traversal import any_effect, as_choice, children, has_effect, map_children
from recognizer.ir.types import INT, Type
from recognizer.normalize.inline import Inliner
from recognizer.normalize.library_loops import as_loop

_MOST_CALLS_DEEP = 6
_ON_OBJECTS = {*ASSIGNMENTS, *INCREMENTS, "address"}


def separate_effects(block: Block, inliner: Inliner, depth: int = _MOST_CALLS_DEEP) -> Block:
    return tuple(each for statement in block for each in _statement(statement, inliner, depth))


def _statement(statement: Statement, inliner: Inliner, depth: int) -> Block:
    statement = map_blocks(statement, lambda inner: separate_effects(inner, inliner, depth))
    effects = _Effects(inliner, statement.span, depth)
    match statement:
        case Evaluate(value, _, text):
            effects.perform(value)
            match effects.before:
                case [Evaluate() as only]:
                    return (replace(only, text=text),)
            return tuple(effects.before)
        case If(test):
            statement = replace(statement, test=effects.value(test))
        case Switch(value) | Jump(_, value) if value is not None:
            statement = replace(statement, value=effects.value(value))
        case Repeat(_, test):
            pure = effects.value(test)
            header = None if effects.before else statement.header
            return (replace(statement, test=pure, prelude=tuple(effects.before), header=header),)
    return (*effects.before, statement)


class _Effects:
    """Takes the side effects out of the expressions of one statement."""

    def __init__(self, inliner: Inliner, span: Span, depth: int) -> None:
        self.before: list[Statement] = []
        self._inliner = inliner
        self._span = span
        self._depth = depth

    def perform(self, node: Expr) -> None:
        """An expression whose value is not used."""
        match node:
            case Op(",", parts):
                for part in parts:
                    self.perform(part)
            case Op("post++" | "post--" as op, args, type):
                self.perform(Op(op.removeprefix("post"), args, type))
            case Op("check", (test,), type):
                self.before.append(Evaluate(Op("check", (self.value(test),), type), self._span))
            case _:
                if any_effect(rest := self.value(node)):
                    self.before.append(Evaluate(rest, self._span))

    def value(self, node: Expr) -> Expr:
        """What is left once the effects have been done. Those that cannot be moved stay."""
        if _is_plain(node):
            return node
        match node:
            case Op(op, (place, *_)) if op in _ON_OBJECTS and _is_choice(place):
                return node  # a temporary would hold the value of the object that is chosen
            case Op(",", (first, second)):
                self.perform(first)
                return self.value(second)
            case Op("&&" | "||" | "?:" as op, (test, *rest), type):
                return self._conditional(op, self.value(test), rest, type)
            case Op(op, (target, source)) if op in ASSIGNMENTS:
                source = self.value(source)
                if any_effect(target):  # C++17 finishes the right side first
                    source = self._held(source)
                target = self.value(target)
                return self._assign(
                    target, source if op == "=" else _update(op[:-1], target, source)
                )
            case Op(op, (target,)) if op in INCREMENTS:
                target = self.value(target)
                result = self._held(target) if op.startswith("post") else target
                self._assign(target, _update(op[-1], target, Literal(1, INT)))
                return result
            case Unknown():
                return node
        node = self._with_operands(node)
        return self._call(node) if isinstance(node, Call) and not node.pure else as_choice(node)

    def _with_operands(self, node: Expr) -> Expr:
        """Compilers make the calls in an operator's operands from left to right.

        They disagree about those in a call's arguments, which stay if their order could matter.
        """
        if not isinstance(node, Op | Call) or sum(map(_has_call, node.args)) < 2:
            return map_children(node, self.value)
        parts, values = self._separately(node.args)
        order_matters = any(_changes_others(tuple(part)) for part in parts)
        if order_matters and isinstance(node, Call):
            return node
        args = []
        for part, value in zip(parts, values, strict=True):
            self.before += part
            args.append(self._held(value) if order_matters else value)
        return replace(node, args=tuple(args))

    def _separately(self, nodes: Sequence[Expr]) -> tuple[list[list[Statement]], list[Expr]]:
        """The effects of each, and what is left of each."""
        parts = [_Effects(self._inliner, self._span, self._depth) for _ in nodes]
        values = [part.value(node) for part, node in zip(parts, nodes, strict=True)]
        return [part.before for part in parts], values

    def _assign(self, target: Expr, source: Expr) -> Expr:
        if any_effect(target) or any_effect(source):
            return Op("=", (target, source), target.type)
        self.before.append(assignment(target, source, self._span))
        return target

    def _held(self, value: Expr) -> Expr:
        """The value as it is now, whatever the effects that follow."""
        if not value.type.is_scalar or any_effect(value):
            return value
        copy = self._inliner.temporary("old", value.type)
        self.before += Declare(copy, self._span), assignment(copy, value, self._span)
        return copy

    def _conditional(self, op: str, test: Expr, rest: list[Expr], type: Type) -> Expr:
        arms, values = self._separately(rest)
        if not any(arms):
            return Op(op, (test, *values), type)
        if op != "?:" or not type.is_scalar:
            return Op(op, (test, *rest), type)
        result = self._inliner.temporary("chosen", type)
        then, otherwise = (
            (*arm, assignment(result, value, self._span))
            for arm, value in zip(arms, values, strict=True)
        )
        self.before += Declare(result, self._span), If(test, then, otherwise, self._span)
        return result

    def _call(self, call: Call) -> Expr:
        if not self._depth or any(map(any_effect, call.args)):
            return call
        if self._inliner.stays_a_call(call):
            return replace(call, pure=True)
        if callee := self._inliner.callee(call):
            expansion = self._inliner.expand(callee, call, self._span)
        else:
            expansion = as_loop(call, self._inliner.temporary, self._span)
        if expansion is None:
            return call
        block, result = expansion
        self._depth -= 1
        self.before += separate_effects(block, self._inliner, self._depth)
        done = len(self.before)
        result = self.value(result)
        result = self._held(result) if len(self.before) > done else result
        self._depth += 1
        return result


@remembered
def _is_plain(node: Expr) -> bool:
    """Whether there is nothing to take out."""
    is_comma = isinstance(node, Op) and node.op == ","
    return not is_comma and not has_effect(node) and all(map(_is_plain, children(node)))


def _is_choice(place: Expr) -> bool:
    """Whether `?:` picks the object, as C++ allows, and has effects."""
    match place:
        case Named(_, inner) | Op(",", (_, inner)):
            return _is_choice(inner)
    return isinstance(place, Op) and place.op == "?:" and any_effect(place)


@remembered
def _has_call(node: Expr) -> bool:
    return (isinstance(node, Call) and not node.pure) or any(map(_has_call, children(node)))


def _changes_others(block: Block) -> bool:
    """Whether it stores in anything but its own variables."""
    own = declared(block)
    stores = (node for node in expressions(block) if isinstance(node, Op) and node.op == "=")
    return any(store.args[0] not in own for store in stores)


def _update(op: str, target: Expr, source: Expr) -> Expr:
    """The value that `target op= source` stores, with C's conversions written out."""
    if target.type.kind == "pointer":
        return Op(op, (target, source), target.type)
    common = target.type if op in ("<<", ">>") else max(target.type, source.type, key=_rank)
    common = max(INT, common, key=_rank)
    if common.kind == "complex" and source.type.kind == "real":
        return Op(op, (target, source), common)
    right = source if op in ("<<", ">>") else cast(source, common)
    return cast(Op(op, (cast(target, common), right), common), target.type)


def _rank(type: Type) -> tuple[bool, bool, int, bool]:
    return type.kind == "complex", type.is_floating, type.bits, not type.signed
