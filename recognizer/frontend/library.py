"""What the standard library's functions mean, where the IR has an operator for it."""

from collections.abc import Callable, Sequence

from recognizer.frontend.types import is_container
from recognizer.ir.expressions import (
    ASSIGNMENTS,
    COMPARISONS,
    Call,
    Expr,
    Extent,
    Literal,
    Op,
    Variable,
    address_of,
    cast,
    deref,
)
from recognizer.ir.traversal import any_effect, as_choice
from recognizer.ir.types import INT, OTHER, SIZE, Type, pointer_to


def meaning(name: str, args: tuple[Expr, ...], type: Type, is_method: bool) -> Expr | None:
    name = name.removeprefix("__builtin_")
    if name == "get" and not is_method:
        return None  # `std::get<2>(array)` is not a smart pointer's `get()`
    is_array = len(args) == 1 and args[0].type.kind == "array" and name in ("begin", "end", "size")
    if is_array or (args and is_container(args[0].type)):
        return _container(name, args)
    if not all(arg.type.is_scalar for arg in args):
        return None
    match name, args:
        case "conj" | "conjf" | "conjl", (value,) if value.type.kind == "complex":
            return Op("conj", args, type)
        case "pow" | "powf", (base, Literal(2) | Op("cast", (Literal(2),))) if (
            base.type == type and not any_effect(base)
        ):
            return Op("*", (base, base), type)
        case "min" | "max", (_, _):
            return as_choice(Call(f"std::{name}", args, type, pure=True))
        case "clamp", (value, low, high):
            raised = as_choice(Call("std::max", (value, low), type, pure=True))
            return as_choice(Call("std::min", (raised, high), type, pure=True))
        case ("expect", (value, _)) | ("move" | "forward" | "base", (value,)):
            return value
        case 'operator""i' | 'operator""if' | 'operator""il', (value,):
            part = Type("real", type.name.partition("<")[2].removesuffix(">"), type.precision)
            return Call(type.name, (Literal(0, part), cast(value, part)), type, pure=True)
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
        case "at", (index,):
            return evaluated_once((address_of(args[0]), index), _checked_element)
        case "operator*", ():
            return deref(data)
        case "data" | "begin" | "cbegin" | "get" | "operator->", ():
            return data
        case "end" | "cend", ():
            return Op("+", (data, size), data.type)
        case "size", ():
            return size
        case "front", ():
            return deref(data)
    return None


def _checked_element(operands: Sequence[Expr]) -> Expr:
    (data, size), index = container_range(deref(operands[0])), operands[1]
    item = deref(Op("+", (data, index), data.type))
    return Op(",", (Op("check", (Op("<", (index, size), INT),), OTHER), item), item.type)


def evaluated_once(operands: Sequence[Expr], meaning: Callable[[Sequence[Expr]], Expr]) -> Expr:
    """The meaning of a call, which may repeat its operands, even if they have effects."""
    if not any(map(any_effect, operands)):
        return meaning(operands)
    names = tuple(Variable(f"recognize_{at}", each.type, 0) for at, each in enumerate(operands))
    body, given = meaning(names), Call("", tuple(operands), OTHER, pure=True)
    return Op("let", (given, body, *names), body.type)


def container_range(container: Expr) -> tuple[Expr, Expr]:
    """Where the elements of an array or a standard container start, and how many there are."""
    pointer = pointer_to(container.type.pointee)
    if container.type.kind == "array":
        return Op("decay", (container,), pointer), cast(Extent(address_of(container), 0), SIZE)
    data = Op("data", (container,), pointer)
    return data, Op("size", (container,), SIZE)
