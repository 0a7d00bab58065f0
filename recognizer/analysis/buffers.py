"""Buffers that a function allocates for one loop, and that nothing else reads."""

from collections.abc import Iterator

from recognizer.ir.expressions import Call, Expr, Literal, Named, Op, Unknown, Variable
from recognizer.ir.statements import (
    Evaluate,
    Function,
    LoopStmt,
    Other,
    Statement,
    all_loops,
    declared,
    own_expressions,
    statements,
)
from recognizer.ir.traversal import variables

_ALLOCATORS = {"malloc", "calloc", "aligned_alloc", "operator new", "vector"}
_RELEASES = {"free", "resize", "assign", "reserve", "clear"}


def is_only_for(loop: LoopStmt, base: Expr, function: Function) -> bool:
    """Whether the function's other statements only allocate the array, test that, and free it.

    The loop must run once in the array's life. Where a later run is empty in part, it may read what
    an earlier one left.
    """
    match base:
        case (Variable() as owner) | Op("decay", (Variable() as owner,)):
            pass
        case Op("data", (Variable() as owner,)) if owner.type.template == "vector":
            pass
        case _:
            return False
    is_local = owner.storage == "local" and owner in declared(function.body)
    if not is_local or owner.reference or owner.name in function.hidden_names:
        return False
    around = (x for x in all_loops(function.body) if x is not loop and loop in all_loops(x.body))
    has_jumps = any(isinstance(each, Other) for each in statements(function.body))
    if has_jumps or any(owner not in declared(each.body) for each in around):
        return False
    inside = {id(each) for each in statements((loop,))}
    others = (each for each in statements(function.body) if id(each) not in inside)
    return not any(owner in variables(*_uses(each, owner)) for each in others)


def _uses(statement: Statement, owner: Variable) -> Iterator[Expr]:
    """Its expressions, less the mentions of the owner that cannot lead to the contents."""
    if not isinstance(statement, Evaluate):
        yield from (part for each in own_expressions(statement) for part in _untested(each))
        return
    match _plain(statement.value):
        case Op("=", (target, value)) if target == owner and _is_new(_plain(value)):
            yield value
        case Call(name, (first, *rest), callee=None) if name.rpartition("::")[2] in _RELEASES and (
            _plain(first) in (owner, Op("address", (owner,), first.type))
        ):
            yield from rest
        case Unknown(what, (pointer,)) if "delete" in what and pointer == owner:
            pass
        case value:
            yield value


def _is_new(value: Expr) -> bool:
    if isinstance(value, Call):
        return value.callee is None and value.name.removeprefix("std::") in _ALLOCATORS
    return isinstance(value, Unknown) and value.what.startswith("the constructor of std::vector")


def _untested(test: Expr) -> Iterator[Expr]:
    """The parts of a statement's own expression, less the tests for a null pointer."""
    match _plain(test):
        case Op("&&" | "||", parts):
            yield from (each for part in parts for each in _untested(part))
        case Op("!", (pointer,)) if isinstance(_plain(pointer), Variable):
            pass
        case Op("==" | "!=", (a, b)) if isinstance(_plain(a), Variable) and (
            isinstance(_plain(b), Literal)
        ):
            pass
        case _:
            yield test


def _plain(node: Expr) -> Expr:
    match node:
        case Op("cast", (inner,)) | Named(_, inner, varies=False):
            return _plain(inner)
    return node
