"""Where the floating-point values that a loop stores may go in the rest of its file.

The analysis ignores the order of statements. It follows assignments, arguments and results, and
so looks into callers, callees, and the functions that name the same global or member.
"""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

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
from recognizer.ir.statements import Function, Jump, LoopStmt, expressions, statements
from recognizer.ir.traversal import children, walk

_HOLDERS = ("pointer", "array", "record")
_ALLOCATORS = ("malloc", "calloc", "aligned_alloc")


@dataclass(frozen=True)
class Spread:
    functions: tuple[Function, ...]
    """Those that may see the values."""
    copies: frozenset[Hashable]
    """The keys of the places that may hold the values themselves."""
    derived: frozenset[Hashable]
    """The same, with those that may hold something computed from them."""
    unsummed: frozenset[Hashable]
    """Those of the derived that the values may reach other than through a loop's running sum."""


class _Flow(NamedTuple):
    target: Hashable
    value: Expr
    is_shared: bool
    """Whether the two then lead to the same memory."""
    is_summed: bool = False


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
    copies, derived, unsummed = set(stored), set(stored), set(stored)
    flows: dict[int, list[_Flow]] = {}
    size = None
    while size != (size := (len(functions), len(copies), len(derived), len(unsummed))):
        for each in list(functions.values()):
            if each.key not in flows:
                flows[each.key] = list(_flows(each, program))
            for target, value, is_shared, is_summed in flows[each.key]:
                for keys in (derived,) if is_summed else (copies, derived, unsummed):
                    if key_of(value) in keys or (is_shared and target in keys):
                        keys.update((target, key_of(value)))
                    if keys is not copies and value.type.is_floating and depends_on(value, keys):
                        keys.add(target)
            for other in _neighbours(each, derived, program):
                functions.setdefault(other.key, other)
    return Spread(tuple(functions.values()), *map(frozenset, (copies, derived, unsummed)))


def _flows(function: Function, program: Program) -> Iterator[_Flow]:
    loops = (each for each in statements(function.body) if isinstance(each, LoopStmt))
    sums = {node for each in loops for node in expressions(each.body) if _adds_to_a_variable(node)}
    pairs: list[tuple[Hashable, Expr]] = [
        (function.key, each.value)
        for each in statements(function.body)
        if isinstance(each, Jump) and each.value is not None
    ]
    for node in expressions(function.body):
        if isinstance(node, Op) and node in sums:
            yield _Flow(key_of(node.args[0]), node.args[1], is_shared=False, is_summed=True)
        elif isinstance(node, Op) and node.op in ASSIGNMENTS:
            pairs.append((key_of(node.args[0]), node.args[1]))
        elif isinstance(node, Op) and node.op == "{}" and node.type.fields:
            pairs += zip((each.name for each in node.type.fields), node.args, strict=False)
        elif called := callees(node, function, program):
            for callee, arguments in called:
                pairs += zip(callee.parameters, arguments, strict=False)
        elif isinstance(node, Call):  # it may copy, as `memcpy` and `std::swap` do
            held = [each for each in node.args if _may_hold_numbers(each) and _has_name(each)]
            pairs += ((key_of(held[0]), each) for each in held[1:])
    for target, value in pairs:
        if value.type.kind == "pointer" and isinstance(value, Op) and value.op == "address":
            yield _Flow(target, value.args[0], True)
        elif (called := callees(_uncast(value), function, program)) and all(
            _only_allocates(each) for each, _ in called
        ):
            continue
        elif value.type.is_floating or value.type.kind in _HOLDERS:
            is_fresh = isinstance(value, Call) or not _has_name(value)
            yield _Flow(target, value, not value.type.is_floating and not is_fresh)


def _adds_to_a_variable(node: Expr) -> bool:
    match node:
        case Op("+=", (Variable(reference=False) as total, _)):
            return total.type.is_floating
    return False


def _uncast(value: Expr) -> Expr:
    return _uncast(value.args[0]) if isinstance(value, Op) and value.op == "cast" else value


def _only_allocates(function: Function) -> bool:
    """Whether it returns a new block that it has only tested, so that its callers share nothing."""
    jumps = (each for each in statements(function.body) if isinstance(each, Jump))
    results = {_uncast(each.value) for each in jumps if each.value is not None}
    sources: set[Expr] = {each for each in results if not isinstance(each, Variable)}
    for block in (each for each in results if isinstance(each, Variable)):
        if block.storage != "local" or block in function.parameters:
            return False
        for node in expressions(function.body):
            match node:
                case Op("=", (target, value)) if target == block:
                    sources.add(_uncast(value))
                case Op("==" | "!=" | "!" | "cast"):
                    pass
                case _ if block in map(_uncast, children(node)):
                    return False
    return bool(sources) and all(
        isinstance(each, Call) and each.name.rpartition("::")[2] in _ALLOCATORS for each in sources
    )


def _may_hold_numbers(value: Expr) -> bool:
    return value.type.kind in _HOLDERS and not value.type.leaf.name.endswith("FILE")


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
