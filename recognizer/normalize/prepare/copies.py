"""An assignment to a whole struct or array becomes one for each number or pointer in it.

p[i] = q;      becomes      p[i].x = q.x;  p[i].y = q.y;
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from recognizer.ir.expressions import Expr, Literal, Member, Op, Variable, cast
from recognizer.ir.statements import (
    Block,
    Evaluate,
    Span,
    Statement,
    assignment,
    expressions,
    map_blocks,
    with_saved_address,
)
from recognizer.ir.traversal import any_effect, children, walk
from recognizer.ir.types import LONG, Type
from recognizer.normalize.prepare.library_loops import Temporary, counted_loop
from recognizer.normalize.prepare.parts import is_array, is_load, item_of, path_of
from recognizer.normalize.prepare.zeros import is_cleared

_MOST_UNROLLED = 16
_MOST_ITEMS = 64


class _UnknownParts(Exception):
    """It is not known what an object consists of, or how its initializers are laid out."""


def expand_copies(block: Block, local: Collection[Variable], temporary: Temporary) -> Block:
    """One of the `local` objects needs only the members that the block names. Others need all."""

    def has_layout(target: Expr, value: Expr) -> bool:
        if isinstance(target, Variable) and target.type.kind == "array":
            is_plain = is_cleared(value) and target.type.element.is_scalar
            return _is_list(value) and not is_plain and len(children(value)) <= _MOST_ITEMS
        return isinstance(value, Op) and value.op in ("{}", "cast")

    def expanded(block: Block, copier: _Copier) -> Block:
        return tuple(each for statement in block for each in expansion(statement, copier))

    def expansion(statement: Statement, copier: _Copier) -> Block:
        match statement:
            case Evaluate(Op("=", (target, value)), span) if not target.type.is_scalar:
                is_local = target.type.kind == "record" and path_of(target)[0] in local
                if is_local if copier.members is not None else has_layout(target, value):
                    stores = copier.assignment(target, value, span)
                    return (statement,) if stores is None else stores
        return (map_blocks(statement, partial(expanded, copier=copier)),)

    block = expanded(block, _Copier(temporary, None))
    members: dict[Type, dict[tuple[str, Type], Member]] = defaultdict(dict)
    for node in expressions(block):
        if isinstance(node, Member):
            members[node.record.type][node.name, node.type] = node
    return expanded(block, _Copier(temporary, members))


def _is_list(value: Expr) -> bool:
    return isinstance(value, Op) and value.op == "{}"


def _is_place(value: Expr) -> bool:
    whole = path_of(value)[0]
    return isinstance(whole, Variable | Member) or (isinstance(whole, Op) and whole.op == "deref")


class _Copier:
    def __init__(
        self, temporary: Temporary, members: dict[Type, dict[tuple[str, Type], Member]] | None
    ) -> None:
        """`members` are those to copy of each type. If None, all are, as the types list them."""
        self.members = members
        self._temporary = temporary

    def assignment(self, target: Expr, value: Expr, span: Span) -> Block | None:
        """A list of initializers is only ever assigned to an object that it cannot refer to."""
        if any_effect(target) or any_effect(value) or not _is_place(target):
            return None
        type = value.type
        value = value.args[0] if isinstance(value, Op) and value.op == "cast" else value
        first, target = self._settled(target, span)
        second, value = self._settled(value, span)
        try:
            stores = self._stores(target, value, type, span)
        except _UnknownParts:
            return None
        return *first, *second, *stores

    def _settled(self, place: Expr, span: Span) -> tuple[Block, Expr]:
        """Save the address if a store to one member may change it, as in `node = *node.next`."""
        whole = path_of(place)[0]
        if not _is_place(place) or not any(map(is_load, walk(*children(whole)))):
            return (), place
        return with_saved_address(place, partial(self._temporary, "place"), span)

    def _stores(self, target: Expr, value: Expr | None, type: Type, span: Span) -> Block:
        """A value of None is zero."""
        if type.is_scalar and not type.volatile:
            if value and (not value.type.is_scalar or value.type.volatile):
                raise _UnknownParts
            return (assignment(target, cast(value or Literal(0, type), target.type), span),)
        if target.type != type or type.volatile:
            raise _UnknownParts
        if value and (value.type != type or not (_is_list(value) or _is_place(value))):
            raise _UnknownParts
        if is_array(type):
            return self._items(target, value, type, span)
        stores: Block = ()
        for at, member in enumerate(self._members(target, type)):
            if value and _is_list(value):
                part = next(iter(children(value)[at:]), None)
            else:
                part = value and replace(member, record=value)
            stores += self._stores(member, part, member.type, span)
        return stores

    def _members(self, record: Expr, type: Type) -> list[Member]:
        if self.members is not None:
            return [replace(each, record=record) for each in self.members[type].values()]
        if type.fields is None:
            raise _UnknownParts
        return [
            Member(record, each.name, each.type, methods=None if each.is_public else ())
            for each in type.fields
        ]

    def _items(self, target: Expr, value: Expr | None, type: Type, span: Span) -> Block:
        def item(subscript: Expr, part: Expr | None) -> Block:
            return self._stores(item_of(target, subscript), part, type.pointee, span)

        if not type.length:
            raise _UnknownParts
        if value and _is_list(value):
            listed = children(value)
            may_grow = isinstance(whole := path_of(target)[0], Variable) and whole.lengths
            is_full = len(listed) == type.length and not may_grow
            cleared = () if is_full else self._items(target, None, type, span)
            given = (item(Literal(at, LONG), each) for at, each in enumerate(listed))
            return (*cleared, *(each for stores in given for each in stores))
        if not value and isinstance(target, Variable) and type.rank and type.element.is_scalar:
            return (assignment(target, Op("{}", (), type), span),)
        if _scalars_in(type) <= _MOST_UNROLLED:
            subscripts = (Literal(at, LONG) for at in range(type.length))
            return tuple(s for at in subscripts for s in item(at, value and item_of(value, at)))
        counter = self._temporary("i", LONG)
        body = item(counter, value and item_of(value, counter))
        return (counted_loop(counter, Literal(type.length, LONG), body, span),)


def _scalars_in(type: Type) -> int:
    return (type.length or 0) * _scalars_in(type.pointee) if is_array(type) else 1
