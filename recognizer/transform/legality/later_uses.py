"""Where the floating-point values that a loop stores may go in the rest of its file.

The analysis ignores the order of statements. It follows assignments, arguments and results, and
so looks into callers, callees, and the functions that name the same global or member.
"""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass

from recognizer.ir.expressions import (
    ASSIGNMENTS,
    Call,
    Dispatch,
    Element,
    Expr,
    Member,
    Named,
    Op,
    Unknown,
    Variable,
)
from recognizer.ir.program import Program
from recognizer.ir.statements import Function, Jump, expressions, statements
from recognizer.ir.traversal import walk

_HOLDERS = ("pointer", "array", "record")


@dataclass(frozen=True)
class Spread:
    functions: tuple[Function, ...]
    """Those that may see the values."""
    copies: frozenset[Hashable]
    """The keys of the places that may hold the values themselves."""
    derived: frozenset[Hashable]
    """The same, with those that may hold something computed from them."""


def key_of(place: Expr) -> Hashable:
    """The variable or member that a place is, or is an element of, in a nest or in the source."""
    match place:
        case Member(_, name):
            return name
        case Element(address):
            return key_of(address.base) if address.base else place
        case Call(callee=int(callee)) if not is_standard(place):
            return callee
        case Named(_, inner) | Op("cast", (inner,)):
            return key_of(inner)
        case Op(_, args) | Call(_, args) | Unknown(_, args):
            return next((key_of(each) for each in args if each.type.kind in _HOLDERS), place)
    return place


def depends_on(value: Expr, keys: Collection[Hashable]) -> bool:
    return any(node.type.is_floating and key_of(node) in keys for node in walk(value))


def spread(stored: Collection[Hashable], function: Function, program: Program) -> Spread:
    functions = {function.key: function}
    copies, derived = set(stored), set(stored)
    size = None
    while size != (size := (len(functions), len(copies), len(derived))):
        for each in list(functions.values()):
            for target, value, is_shared in _flows(each, program):
                for keys in (copies, derived):
                    if key_of(value) in keys or (is_shared and target in keys):
                        keys.update((target, key_of(value)))
                if value.type.is_floating and depends_on(value, derived):
                    derived.add(target)
            for other in _neighbours(each, derived, program):
                functions.setdefault(other.key, other)
    return Spread(tuple(functions.values()), frozenset(copies), frozenset(derived))


def _flows(function: Function, program: Program) -> Iterator[tuple[Hashable, Expr, bool]]:
    """Each target's key, its value, and whether the two then lead to the same memory."""
    pairs: list[tuple[Hashable, Expr]] = [
        (function.key, each.value)
        for each in statements(function.body)
        if isinstance(each, Jump) and each.value is not None
    ]
    for node in expressions(function.body):
        if isinstance(node, Op) and node.op in ASSIGNMENTS:
            pairs.append((key_of(node.args[0]), node.args[1]))
        elif isinstance(node, Op) and node.op == "{}" and node.type.fields:
            pairs += zip((each.name for each in node.type.fields), node.args, strict=False)
        elif called := callees(node, function, program):
            for callee, arguments in called:
                pairs += zip(callee.parameters, arguments, strict=False)
        elif isinstance(node, Call):  # it may copy, as `memcpy` and `std::swap` do
            held = [each for each in node.args if each.type.kind in _HOLDERS and _has_name(each)]
            pairs += ((key_of(held[0]), each) for each in held[1:])
    for target, value in pairs:
        if value.type.kind == "pointer" and isinstance(value, Op) and value.op == "address":
            yield target, value.args[0], True
        elif value.type.is_floating or value.type.kind in _HOLDERS:
            is_fresh = isinstance(value, Call) or not _has_name(value)
            yield target, value, not value.type.is_floating and not is_fresh


def _has_name(value: Expr) -> bool:
    return any(isinstance(node, Variable | Member) for node in walk(value))


def is_standard(call: Call) -> bool:
    return call.name.lstrip(":").startswith(("std::", "__gnu_cxx::"))


def callees(
    node: Expr, caller: Function, program: Program
) -> list[tuple[Function, tuple[Expr, ...]]]:
    """The functions that a call may reach, each with its arguments; none unless all are known.

    A library's function is judged by its name, as all its callers would share its parameters.
    """
    reached: list[tuple[int | None, tuple[Expr, ...]]] = []
    match node:
        # In C++ the targets are not all known: they leave out lambdas and templates.
        case Call(dispatch=Dispatch()):
            targets = program.targets(node, caller) if program.path.endswith(".c") else []
            reached = [(each.key, node.args[1:]) for each in targets]
        case Call() if not is_standard(node):
            reached = [(node.callee, node.args)]
    found = [(each, args) for key, args in reached if key and (each := program.definition(key))]
    return found if len(found) == len(reached) else []


def _neighbours(function: Function, keys: set[Hashable], program: Program) -> Iterator[Function]:
    names = {key for key in keys if isinstance(key, str)}
    names |= {key.name for key in keys if isinstance(key, Variable) and key.storage == "global"}
    results = (each for each in function.parameters if each.type.kind in _HOLDERS)
    if not keys.isdisjoint((function.key, *results)):
        names.add(function.name)
    for name in sorted(names):
        yield from program.mentioning(name.rpartition("::")[2])
    for node in expressions(function.body):
        for callee, _ in callees(node, function, program):
            if not keys.isdisjoint(callee.parameters):
                yield callee
