"""The type in which each thread keeps its share of a reduction."""

from dataclasses import replace

from recognizer.ir.expressions import COMPARISONS, Expr, Literal, Op
from recognizer.ir.nest import Body, Place, assignments
from recognizer.ir.types import SIZE, Type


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
