"""Floating-point expressions seen as sums of terms and products of factors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import isfinite

from recognizer.ir.expressions import Call, Expr, Literal, Op, cast
from recognizer.ir.nest import Assign
from recognizer.ir.traversal import walk
from recognizer.ir.types import Type

Term = tuple[int, Expr]
"""A term of a sum: its sign, 1 or -1, and its value."""
FUSED = frozenset({"fma", "fmaf", "fmal"})


def uncast(value: Expr, least: int = 0) -> Expr:
    """Strip floating conversions, up to one to under `least` bits or from complex to real."""
    match value:
        case Op("cast", (inner,)) if value.type.is_floating and inner.type.is_floating:
            loses = value.type.kind == "real" != inner.type.kind or value.type.precision < least
            return value if loses else uncast(inner, least)
    return value


def unwidened(value: Expr) -> Expr:
    """The value without the conversions around it that lose nothing."""
    inner = uncast(value)
    chain = value
    while chain is not inner and isinstance(chain, Op):
        if chain.type.precision < inner.type.precision:
            return value
        chain = chain.args[0]
    return inner


def is_zero(value: Expr) -> bool:
    match value:
        case Op("cast" | "neg", (inner,)):
            return is_zero(inner)
        case Op("{}", items):
            return all(map(is_zero, items))
    return isinstance(value, Literal) and value.value == 0


def terms(value: Expr, sign: int = 1) -> list[Term]:
    """The signed terms of a sum, as far as they are added in the sum's own type."""
    match value:
        case Op("+" | "-" as op, (left, right)) if value.type.kind != "pointer":
            flipped = -sign if op == "-" else sign
            parts = ((left, sign), (right, flipped))
            return [
                term
                for part, its_sign in parts
                for term in (
                    terms(part, its_sign) if part.type == value.type else [(its_sign, part)]
                )
            ]
        case Op("neg", (inner,)):
            return terms(inner, -sign)
    return [(sign, value)]


def total(parts: Sequence[Term], type: Type) -> Expr:
    """The sum of signed terms, each converted to the type."""
    if not parts:
        return Literal(0.0, type)
    (sign, first), *rest = ((sign, cast(part, type)) for sign, part in parts)
    return reduce(
        lambda left, term: Op("+" if term[0] > 0 else "-", (left, term[1]), type),
        rest,
        first if sign > 0 else Op("neg", (first,), type),
    )


def added_terms(statement: Assign) -> list[Term] | None:
    """What a floating-point statement adds to its target, if it does nothing else."""
    if not statement.target.type.is_floating:
        return None
    parts = terms(uncast(statement.value, statement.target.type.precision))
    own = [i for i, (sign, part) in enumerate(parts) if unwidened(part) == statement.target]
    if len(own) != 1 or parts[own[0]][0] < 0:
        return None
    return parts[: own[0]] + parts[own[0] + 1 :]


def unfused(target: Expr, value: Expr) -> Expr:
    """Write an `fma` that adds to the target as `a * b + c`. Any other may need its exactness."""
    match value:
        case Op("cast", (inner,)) if (changed := unfused(target, inner)) is not inner:
            return replace(value, args=(changed,))
        case Call(name, (a, b, rest), type, pure=True) if target in walk(rest) and (
            name.removeprefix("std::").removeprefix("__builtin_") in FUSED
        ):
            product = Op("*", (cast(a, type), cast(b, type)), type)
            return Op("+", (product, cast(unfused(target, rest), type)), type)
    return value


def add_to(target: Expr, parts: Sequence[Term]) -> Expr:
    """The value of `target += parts`."""
    widest = max((target.type, *(part.type for _, part in parts)), key=lambda type: type.bits)
    return cast(total([(1, target), *parts], widest), target.type)


def linear_part(value: Expr, variable: Expr, argument: Expr, least: int = 0) -> Expr | None:
    """For a value of the form `a * variable + b`, the expression `a * argument`."""
    least = least or value.type.precision  # a rounding to less than the result is not linear
    if value == variable:
        return argument
    if not isinstance(value, Op) or not value.type.is_floating:
        return None
    holding = [i for i, arg in enumerate(value.args) if variable in walk(arg)]
    if (
        len(holding) != 1
        or (inner := linear_part(value.args[holding[0]], variable, argument, least)) is None
    ):
        return None
    match value.op, holding[0]:
        case ("+", _) | ("-", 0):
            return inner
        case ("-", 1) | ("neg", _):
            return Op("neg", (inner,), inner.type)
        case "cast", _ if uncast(value, least) is not value:
            return (
                cast(inner, value.type) if inner.type.precision <= value.type.precision else inner
            )
        case ("*", at) | ("/", 0 as at):
            args = (*value.args[:at], inner, *value.args[at + 1 :])
            return Op(value.op, args, max(value.type, inner.type, key=lambda type: type.bits))
    return None


def is_number(value: Expr) -> bool:
    match value:
        case Op("cast" | "neg", (inner,)):
            return is_number(inner)
    return isinstance(value, Literal) and isfinite(value.value)
