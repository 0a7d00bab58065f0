"""gcc's vector types and the x86 intrinsics, as operators on whole vectors.

A union that only gives a vector's lanes names, as `union { __m128 v; float f[4]; }` does, is
taken to be that vector.
"""

import re
from collections.abc import Sequence

from recognizer.frontend import lexer, libclang
from recognizer.frontend.choices import exact_type
from recognizer.frontend.libclang import Cursor, type_kind
from recognizer.frontend.scope import Scope
from recognizer.ir import intrinsics
from recognizer.ir.expressions import (
    Expr,
    Literal,
    Member,
    Named,
    Op,
    Variable,
    address_of,
    cast,
    deref,
)
from recognizer.ir.traversal import any_effect, walk
from recognizer.ir.types import INT, Type, pointer_to

_NAMES_A_VECTOR = re.compile(r"\b(__m\d|_*vector_size)")
_ALL_LANES = Literal(255, INT)


def intrinsic(
    name: str, args: tuple[Expr, ...], written: Sequence[Cursor], type: Type
) -> Expr | None:
    """The meaning of a call to a function of the system's, if it is a known intrinsic."""
    if name in intrinsics.HINTS:
        return Op(",", (args[0] if args else Literal(0, INT), Literal(0, type)), type)
    if (stem := intrinsics.stem_of(name)) is None:
        return None
    if stem in intrinsics.LOADS:
        if (then := intrinsics.LOADS[stem]) is None:
            return _viewed(args[0], type) if type.kind == "vector" else None
        return intrinsics.operation(then, (_viewed(args[0], type.leaf),), type)
    if stem in intrinsics.STORES and args[1].type.kind == "vector":
        lane = intrinsics.STORES[stem]
        value = args[1] if lane is None else _extracted(args[1], lane)
        return value and Op("=", (_viewed(args[0], value.type), value), value.type)
    args = tuple(map(_folded, args, written))
    if stem.endswith("_mask"):  # clang spells an extraction with a mask that selects all
        if args[-1] != _ALL_LANES or any_effect(args[-2]):
            return None
        args = args[:-2]
    is_plain = all(each.type.leaf.kind == "real" or isinstance(each, Literal) for each in args)
    return intrinsics.operation(stem, args, type) if is_plain and type.leaf.kind == "real" else None


def _folded(argument: Expr, written: Cursor) -> Expr:
    """An immediate as a literal, unless another build may give it another value."""
    parts = walk(argument) if argument.type.kind == "integer" else ()
    if not parts or any(isinstance(each, Named | Variable) and each.varies for each in parts):
        return argument
    value = None if any_effect(argument) else libclang.evaluate(written)
    return argument if value is None else Literal(value, INT)


def _viewed(pointer: Expr, type: Type) -> Expr:
    return deref(cast(pointer, pointer_to(type)))


def _extracted(vector: Expr, lane: int) -> Expr | None:
    return intrinsics.operation("extract", (vector, Literal(lane, INT)), vector.type.leaf)


def subscripted(vector: Expr, index: Expr) -> Expr | None:
    """`v[i]`. It is a place if the vector is one."""
    match vector, index:
        case Named(_, inner), _:
            return subscripted(inner, index)
        case Variable() | Member() | Op("deref"), _:
            first = cast(address_of(vector), pointer_to(vector.type.leaf))
            return deref(Op("+", (first, index), first.type))
        case _, Literal(int(lane)):
            return _extracted(vector, lane)
    return None


def union_member(vector: Expr, type: Type) -> Expr:
    return vector if type == vector.type else _viewed(address_of(vector), type)


def initialized(items: tuple[Expr, ...], type: Type) -> Expr | None:
    """The value of a list in braces. Lanes that it leaves out are zero."""
    match items:
        case (only,) if only.type == type:
            return only
        case (Op("{}", lanes),):
            return initialized(lanes, type)
    if not all(each.type.kind in ("real", "integer") for each in items):
        return None
    zeros = [Literal(0, type.leaf)] * ((type.length or 0) - len(items))
    return intrinsics.operation("setr", (*(cast(e, type.leaf) for e in items), *zeros), type)


def assume_vector_type(scope: Scope, use: Cursor, typed: Cursor) -> None:
    """Another build may give a typedef or a macro for a vector more lanes, or other numbers."""
    if not scope.types.at(typed).has_vectors:
        return
    type, typedefs = typed.type, []
    while type_kind(type) not in ("VECTOR", "RECORD", "INVALID"):
        if type_kind(type) == "TYPEDEF" and not libclang.in_system_header(type.get_declaration()):
            typedefs.append(type.get_declaration())
        type = libclang.inner_type(type)
    if type_kind(type) == "RECORD" and scope.types.of(type).kind == "vector":
        _assume_union(scope, use, typedefs, type.get_declaration())
    elif any(_may_vary(scope, each) for each in typedefs):
        scope.assume(use, [exact_type(typedefs[0].spelling, typedefs[0].type)])
    elif not typedefs:
        for word in filter(scope.types.varies, words := scope.types.words(typed)):
            texts = (each.text for each in scope.source.macros.reachable([word]))
            if any(map(_NAMES_A_VECTOR.search, texts)):
                scope.assume(use, [exact_type(word, type)])
            elif any("vector_size" in each for each in words):
                scope.assume(use, [None])


def _may_vary(scope: Scope, typedef: Cursor) -> bool:
    """An attribute after its name lies outside its span."""
    span = scope.source.span(typedef)
    rest = scope.source.contents(span.file)[span.end :].partition(b";")[0]
    return scope.types.configuration.value_varies(typedef) or scope.types.varies(lexer.decode(rest))


def _assume_union(scope: Scope, use: Cursor, typedefs: list[Cursor], union: Cursor) -> None:
    """No test tells one union from another, so every build that has the use must have this one."""
    needed = scope.source.conditions.needed_for
    text = scope.source.raw(scope.source.span(union))
    branches = set().union(*(needed(libclang.place_of(each)) for each in (*typedefs, union)))
    is_fixed = branches <= needed(libclang.place_of(use)) and b"#" not in text
    if not is_fixed or scope.types.varies(lexer.decode(text)):
        scope.assume(use, [None])
    for field in union.type.get_fields():
        assume_vector_type(scope, use, field)
