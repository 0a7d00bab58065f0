"""Private members that inlining has exposed are reached through their class's public methods.

a.cols_   becomes   a.cols()          a.cells_.data()   becomes   &a(0, 0)
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from recognizer.ir.expressions import (
    Call,
    Element,
    Expr,
    Literal,
    Member,
    Variable,
    address_of,
    as_expr,
)
from recognizer.ir.nest import Assign, Nest, Opaque, Require, all_roots, assignments, map_body
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.spelling import POSTFIX, describe, spell
from recognizer.ir.statements import Function, assignment, expressions
from recognizer.ir.traversal import counters, map_children, map_poly, substitution, walk
from recognizer.ir.types import LONG, pointer_to
from recognizer.normalize.counted import count_loops
from recognizer.normalize.inline import Inliner
from recognizer.normalize.jumps import structure
from recognizer.normalize.side_effects import separate_effects

_ROW = Variable("row", LONG, 0)


def use_public_methods(nest: Nest, caller: Function, inliner: Inliner) -> Nest:
    own = (node for node in expressions(caller.body) if isinstance(node, Member))
    befriended = {caller.owner, *(node.record.type for node in own if node.methods is not None)}

    def hidden(nest: Nest) -> list[Member]:
        roots = [
            *all_roots(nest.body),
            *(c.test for c in nest.conditions),
            *dict(nest.finals).values(),
        ]
        members = (node for node in walk(*roots) if isinstance(node, Member))
        return [m for m in members if m.methods is not None and m.record.type not in befriended]

    # Behind a call, a size or a pointer could no longer be seen to change.
    if hidden(nest) and all(each.target.type.is_floating for each, _ in assignments(nest.body)):
        public: dict[Expr, Call] = {}
        for record, member in {member.record: member for member in hidden(nest)}.items():
            methods = inliner.methods(member) if not counters(record) else []
            public |= _exposed(record, methods, inliner, nest)
        nest = _replaced(nest, public)
    for member in hidden(nest)[:1]:
        detail = f"{describe(member)} is private, and no public method gives its value or address"
        blocked = Opaque("private-member", detail, frozenset(), frozenset(), nest.span)
        return nest.revised((*nest.body, blocked))
    return nest


def _exposed(
    record: Expr, methods: list[Function], inliner: Inliner, nest: Nest
) -> dict[Expr, Call]:
    """What calls on the object give away: sizes, the first element, or the first of any row."""
    overloads = defaultdict(list)
    for method in methods:
        if all(parameter.type.kind == "integer" for parameter in method.parameters[1:]):
            overloads[method.name.rpartition("::")[2], len(method.parameters) - 1].append(method)
    found: dict[Expr, Call] = {}
    for (name, count), group in overloads.items():
        for row in (None, *range(count)):
            args = tuple(_ROW if at == row else Literal(0, LONG) for at in range(count))
            values = [_value(method, record, args, inliner, nest) for method in group]
            giving = [(m, v.atom) for m, v in zip(group, values, strict=True) if v and v.atom]
            atoms = {atom for _, atom in giving if atom.type.is_index}
            if None in values or len(atoms) != 1 or (row is not None and _ROW not in walk(*atoms)):
                continue
            usable = [method for method, atom in giving if atom in atoms]
            form = _form(record, name, args, usable)
            found.setdefault(
                atom := atoms.pop(),
                Call(name, args[row:][:1] * (row is not None), atom.type, True, form=form),
            )
    return found


def _value(
    method: Function, record: Expr, args: tuple[Expr, ...], inliner: Inliner, nest: Nest
) -> Poly | None:
    """The closed form of a call that changes nothing. A number's is taken to be zero."""
    type = method.result
    result = inliner.temporary("result", type)
    passed = (_pointer_to(record), *args)
    call = assignment(result, Call(method.name, passed, type, callee=method.key), nest.span)
    match count_loops(
        structure(separate_effects((call,), inliner)), nest.span, frozenset({result})
    ):
        case [only] if all(
            isinstance(node, Require)
            or (
                isinstance(node, Assign)
                and isinstance(node.target, Variable)
                and node.target.key < 0
            )
            for node in only.body
        ):
            return dict(only.finals).get(result, ZERO)
    return None


def _pointer_to(record: Expr) -> Expr:
    if isinstance(record, Element):
        return as_expr(record.address, pointer_to(record.type))
    return address_of(record)


def _form(record: Expr, name: str, args: tuple[Expr, ...], methods: list[Function]) -> str:
    target = spell(record, POSTFIX).replace("{", "{{").replace("}", "}}")
    if not any(method.is_const for method in methods):
        target = f"const_cast<{record.type.name} &>({target})"
    listed = ", ".join("{}" if arg == _ROW else "0" for arg in args)
    call = {"operator()": f"({listed})", "operator[]": f"[{listed}]"}.get(
        name, f".{name}({listed})"
    )
    return ("&" if methods[0].returns_reference else "") + target + call


def _replaced(nest: Nest, public: dict[Expr, Call]) -> Nest:
    def change(node: Expr) -> Expr:
        if node in public:
            return public[node]
        for row in _rows_in(node):
            for pattern, call in public.items():
                if call.args and substitution({_ROW: row})(pattern) == node:
                    return replace(call, args=(as_expr(map_poly(row, change)),))
        return map_children(node, change)

    return replace(
        nest,
        body=map_body(nest.body, change),
        conditions=tuple(replace(each, test=change(each.test)) for each in nest.conditions),
        finals=tuple((variable, map_poly(value, change)) for variable, value in nest.finals),
    )


def _rows_in(node: Expr) -> Iterator[Poly]:
    """The subscripts in a pointer, any of which may pick a row of a table."""
    for part in walk(node) if node.type.kind == "pointer" else ():
        if isinstance(part, Element) and part.address.base:
            yield part.address - part.address.base
