"""Calls: the standard library's vocabulary becomes operators, and the rest stays calls."""

from collections.abc import Callable

from recognizer.frontend import algorithms, lambdas, libclang
from recognizer.frontend.libclang import Cursor, kind
from recognizer.frontend.scope import Scope, qualified_name
from recognizer.frontend.types import is_container, is_iterator, is_reference
from recognizer.ir.expressions import (
    ASSIGNMENTS,
    COMPARISONS,
    Call,
    Expr,
    Extent,
    Literal,
    Op,
    Unknown,
    address_of,
    cast,
    deref,
)
from recognizer.ir.traversal import has_effect, walk
from recognizer.ir.types import INT, OTHER, SIZE, Type, pointer_to

_MATH = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2
    expm1 fabs fdim floor fmax fmin fmod hypot log log10 log1p log2 nearbyint pow remainder rint
    round sin sinh sqrt tan tanh tgamma trunc cabs carg cexp cimag creal csqrt"""
_PURE = {name + suffix for name in _MATH.split() for suffix in ("", "f", "l")}
_PURE |= {"abs", "labs", "llabs", "norm", "real", "imag"}


def lower(
    cursor: Cursor, scope: Scope, lower_all: Callable[[list[Cursor]], tuple[Expr, ...]]
) -> Expr:
    """A call, a constructor or an overloaded operator."""
    callee, type = cursor.referenced, scope.types.of(cursor.type)
    what = kind(callee) if callee is not None else ""
    if what not in ("FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "CONVERSION_FUNCTION"):
        return Unknown("an indirect call", lower_all(libclang.operands(cursor)), type)
    written = list(cursor.get_arguments())
    formal = list(callee.get_arguments())
    is_method = what in ("CXX_METHOD", "CONVERSION_FUNCTION")
    owner: tuple[Expr, ...] = ()
    if is_method and len(written) <= len(formal):
        explicit = libclang.operands(libclang.operands(cursor)[0])
        owner = lower_all(explicit[:1]) or ((scope.this,) if scope.this else ())
        if (
            owner
            and owner[0].type.kind == "pointer"
            and not any(is_iterator(e.type) for e in explicit[:1])
        ):
            owner = (deref(owner[0]),)
    args = owner + lower_all(written)
    if is_method and callee.is_static_method() and len(args) > len(formal):
        args, is_method = args[1:], False
    if what == "CONSTRUCTOR":
        if not _is_standard(callee):
            scope.register(callee)  # it may be an instance of a template with loops
        return _construct(cursor, callee, args, type)
    if _is_standard(callee) and (known := _standard(callee.spelling, args, type, is_method)):
        return known
    if is_method and lambdas.is_closure(callee.semantic_parent) and args[0].type.kind != "pointer":
        args, is_method = args[1:], False
    by_reference = [True] * is_method + [is_reference(each.type) for each in formal]
    passed = tuple(
        address_of(arg) if by_reference[i : i + 1] == [True] else arg for i, arg in enumerate(args)
    )
    name = qualified_name(callee) if scope.cxx else callee.spelling
    if _is_standard(callee) and callee.spelling not in algorithms.LOOPS:
        numbers = all(arg.type.is_floating or arg.type.kind == "integer" for arg in args)
        pure = callee.spelling in _PURE and numbers and not is_method
        return Call(name, args if pure else passed, type, pure)
    key = None if is_method and callee.is_virtual_method() else scope.register(callee)
    if is_reference(callee.result_type):
        return deref(Call(name, passed, pointer_to(type), callee=key))
    call = Call(name, passed, type, callee=key)
    if (
        _is_standard(callee)
        and callee.spelling in algorithms.SUMS
        and scope.source.own_text(cursor)
    ):
        scope.sums.append((call, scope.source.span(cursor)))
    return call


def _is_standard(callee: Cursor) -> bool:
    if callee.spelling.startswith("__builtin_"):
        return True
    definition = callee.get_definition()
    return libclang.in_system_header(callee if definition is None else definition)


def _construct(cursor: Cursor, callee: Cursor, args: tuple[Expr, ...], type: Type) -> Expr:
    copies = callee.is_copy_constructor() or callee.is_move_constructor()
    trivial = cursor.type.is_pod() or lambdas.is_closure(callee.semantic_parent)
    if len(args) == 1 and (is_iterator(cursor.type) or (copies and trivial)):
        return args[0]
    if type.kind == "complex":
        # A defaulted argument has no cursor of its own; for a complex number it is zero.
        match [arg for arg in args if not (isinstance(arg, Unknown) and not arg.args)]:
            case []:
                return Literal(0, type)
            case [real] | [real, Literal(0) | Op("cast", (Literal(0),))]:
                return cast(real, type)
            case parts:
                return Call(type.name, tuple(parts), type, pure=True)
    return Unknown(f"the constructor of {type.name}", args, type)


def _standard(name: str, args: tuple[Expr, ...], type: Type, is_method: bool) -> Expr | None:
    """What a standard function means, where that is an operator."""
    name = name.removeprefix("__builtin_")
    if args and is_container(args[0].type):
        return _container(name, args)
    if len(args) == 1 and args[0].type.kind == "array" and name in ("begin", "end", "size"):
        return _container(name, args)
    if not all(arg.type.is_scalar for arg in args):
        return None
    match name, args:
        case "conj" | "conjf" | "conjl", (value,) if value.type.kind == "complex":
            return Op("conj", args, type)
        case "fma" | "fmaf" | "fmal", (a, b, c):
            return Op("+", (Op("*", (cast(a, type), cast(b, type)), type), cast(c, type)), type)
        case "min", (a, b):
            return Op("?:", (Op("<", (b, a), SIZE), b, a), type)
        case "max", (a, b):
            return Op("?:", (Op("<", (a, b), SIZE), b, a), type)
        case ("expect", (value, _)) | ("move" | "forward" | "base", (value,)):
            return value
        case "distance", (first, last):
            return Op("-", (last, first), type)
        case "real" | "imag", (value,) if is_method:
            return Call(f"std::{name}", args, type, pure=True)
    return _operator(name.removeprefix("operator"), args, type) if "operator" in name else None


def _operator(op: str, args: tuple[Expr, ...], type: Type) -> Expr | None:
    """An operator of complex numbers or of iterators."""
    match op, args:
        case "*", (pointer,) if pointer.type.kind == "pointer":
            return deref(pointer)
        case "->", (pointer,):
            return pointer
        case "[]", (pointer, index):
            return deref(Op("+", (pointer, index), pointer.type))
        case "++" | "--", (place, *postfix):
            return Op(f"post{op}" if postfix else op, (place,), place.type)
        case "-", (value,):
            return Op("neg", args, value.type)
        case "+", (left, right) if right.type.kind == "pointer":
            return Op(op, (right, left), right.type)
        case "=", (left, right):
            return Op(op, (left, cast(right, left.type)), left.type)
        case _, (left, _) if op in ASSIGNMENTS or op in COMPARISONS or op in ("+", "-", "*", "/"):
            return Op(op, args, left.type if left.type == type else type)
    return None


def _container(name: str, args: tuple[Expr, ...]) -> Expr | None:
    data, size = container_range(args[0])
    match name, args[1:]:
        case "operator[]", (index,) if index.type.kind == "integer":
            return deref(Op("+", (data, index), data.type))
        case "at", (index,) if not any(map(has_effect, walk(*args))):
            item = deref(Op("+", (data, index), data.type))
            return Op(",", (Op("check", (Op("<", (index, size), INT),), OTHER), item), item.type)
        case "data" | "begin" | "cbegin", ():
            return data
        case "end" | "cend", ():
            return Op("+", (data, size), data.type)
        case "size", ():
            return size
        case "front", ():
            return deref(data)
    return None


def container_range(container: Expr) -> tuple[Expr, Expr]:
    """Where the elements of an array or a standard container start, and how many there are."""
    pointer = pointer_to(container.type.pointee)
    if container.type.kind == "array":
        return Op("decay", (container,), pointer), cast(Extent(address_of(container), 0), SIZE)
    data = Op("data", (container,), pointer)
    return data, Op("size", (container,), SIZE)
