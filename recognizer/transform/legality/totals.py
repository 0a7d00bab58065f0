"""What it takes for the threads' shares of a reduction to combine into the loop's own result."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import copysign

from recognizer.base.reasons import Refused
from recognizer.ir.expressions import COMPARISONS, Call, Expr, Literal, Op, Variable
from recognizer.ir.nest import UNDEFINED, Body, Nest, Place, assignments, has_opaque
from recognizer.ir.printing import describe
from recognizer.ir.types import SIZE, Type

_UNSIGNED_RESULT = re.compile(r"(std::)?(f?abs|cabs|hypot|exp)[fl]?")
_SQUARE_ROOT = re.compile(r"(std::)?sqrt[fl]?")


def share_type(total: Place, operator: str) -> Type:
    """A share of a signed total may overflow where the whole does not, so it is left to wrap."""
    type = total.type
    if operator not in ("+", "*") or type.kind != "integer" or not type.signed or type.bits < 32:
        return type
    name = {32: "unsigned int", 64: SIZE.name}.get(type.bits, f"unsigned {type.name}")
    return replace(type, name=name, signed=False)


def only_counts(total: Place, body: Body) -> bool:
    """Whether nothing negative is added to it. From zero or more, no share exceeds the whole."""
    values = (each.value for each, _ in assignments(body) if each.target == total)
    return all(_is_count(value, total) for value in values)


def _is_count(node: Expr, total: Place) -> bool:
    match node:
        case Literal(value):
            return value >= 0
        case Op("+", terms) | Op("?:", (_, *terms)):
            return all(_is_count(term, total) for term in terms)
        case Op("cast", (inner,)) if inner.type.is_index and node.type.holds(inner.type):
            return not inner.type.signed or _is_count(inner, total)
        case Op(op):
            return op in (*COMPARISONS, "!", "&&", "||")
    return node == total


def zero_ties(searches: Sequence[tuple[object, str]], nest: Nest) -> dict[Place, str]:
    """0.0 and -0.0 compare equal, so the order of the iterations decides which a search keeps."""
    ties: dict[Place, str] = {}
    for total, kept in searches:
        assert isinstance(total, Place)
        if ties.setdefault(total, kept) != kept:
            detail = f"{describe(total)} keeps now the first and now the last of equal values"
            raise Refused("unsupported-construct", detail)
    return {
        total: kept
        for total, kept in ties.items()
        if kept == "last" or has_opaque(nest.body) or not _gets_no_sign(total, nest.body, set())
    }


def _gets_no_sign(place: Place, body: Body, assumed: set[Place]) -> bool:
    """Whether the body assigns it values, all with a clear sign bit. It joins the `assumed`."""
    values = [each.value for each, _ in assignments(body) if each.target == place]
    assumed.add(place)
    return bool(values) and all(_has_no_sign(each, body, assumed) for each in values)


def _has_no_sign(node: Expr, body: Body, assumed: set[Place]) -> bool:
    match node:
        case Literal(value):
            return copysign(1, value) > 0
        case Call(name, pure=True, callee=None) if _UNSIGNED_RESULT.fullmatch(name):
            return True
        case Op("*", (left, right)) if left == right:
            return True
        case Call(name, (square,), pure=True, callee=None) if _SQUARE_ROOT.fullmatch(name):
            return _has_no_sign(square, body, assumed)
        case Op("+" | "*" | "/" | "cast", [*parts]) | Op("?:", (_, *parts)) if (
            node.type.kind == "real"
        ):
            return all(_has_no_sign(each, body, assumed) for each in parts)
        case Op(op) if op == UNDEFINED:
            return True
    return node in assumed or (isinstance(node, Variable) and _gets_no_sign(node, body, assumed))
