"""The built-in operators, on operands that are already lowered."""

from dataclasses import replace

from recognizer.ir.expressions import (
    ASSIGNMENTS,
    INCREMENTS,
    Expr,
    Named,
    Op,
    Unknown,
    address_of,
    deref,
)
from recognizer.ir.types import Type


def unary(op: str, value: Expr, type: Type) -> Expr:
    match op:
        case "deref" if value.type.kind == "pointer" and not type.volatile:
            return deref(value)
        case "address":
            return address_of(value)
        case "plus" | "extension":
            return value
        case "~" if type.kind == "complex":
            return Op("conj", (value,), type)
        case "!" if isinstance(value, Op) and value.op == "==":
            return replace(value, op="!=")
        case "neg" | "~" | "!":
            return Op(op, (value,), type)
        case _ if op in INCREMENTS and not value.type.volatile:
            return Op(op, (_target(value),), value.type)
    return Unknown("an unsupported operator", (value,), type)


def binary(op: str, parts: tuple[Expr, ...], type: Type) -> Expr:
    left, right = parts = (_target(parts[0]), parts[1]) if op in ASSIGNMENTS else parts
    if op in (".", ".*", "->*", "<=>") or left.type.volatile:
        return Unknown("an unsupported operator or a volatile access", parts, type)
    if op in ASSIGNMENTS or (left.type.kind == "pointer" and type.kind in ("pointer", "array")):
        return Op(op, parts, right.type if op == "," else left.type)
    if op == "+" and right.type.kind == "pointer":
        return Op(op, (right, left), right.type)
    return Op(op, parts, left.type if left.type == type else type)


def _target(place: Expr) -> Expr:
    """What is assigned to, without the name of a macro."""
    return _target(place.value) if isinstance(place, Named) else place
