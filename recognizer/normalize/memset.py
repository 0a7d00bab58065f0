"""`memset` to zero, over a whole number of floating-point elements, becomes a loop."""

import re

from recognizer.ir.arithmetic import is_zero
from recognizer.ir.expressions import Call, Expr, Literal, Named, Op, Variable, cast, deref
from recognizer.ir.statements import Block, Declare, Repeat, Span, assignment
from recognizer.ir.traversal import known_value
from recognizer.ir.types import INT, LONG, Type


def memset_as_loop(call: Call, counter: Variable, span: Span) -> Block | None:
    match call.name.removeprefix("std::").removeprefix("__builtin_"), call.args:
        case "memset", (Op("cast", (pointer,)), value, size) if is_zero(value) and not call.callee:
            element = pointer.type.pointee
        case _:
            return None
    match pointer:
        case Op("decay", (Variable(storage="local") as array,)) if _bytes(
            array.type
        ) == known_value(size):
            return (
                (assignment(array, Op("{}", (), array.type), span),)
                if element.element.is_floating
                else None
            )
    if not element.is_floating or (count := _count(size, element)) is None:
        return None
    clear = assignment(deref(Op("+", (pointer, counter), pointer.type)), Literal(0, element), span)
    init = Declare(counter, span), assignment(counter, Literal(0, LONG), span)
    step = assignment(counter, Op("+", (counter, Literal(1, LONG)), LONG), span)
    return (Repeat(init, Op("<", (counter, cast(count, LONG)), INT), (clear,), (step,), span),)


def _bytes(type: Type) -> int:
    return (type.length or 0) * _bytes(type.pointee) if type.kind == "array" else type.bits // 8


def _measures(text: str, element: Type) -> bool:
    """Whether it is a `sizeof` that follows the element's type into other builds."""
    return "sizeof" in text and not (element.alias and re.search(r"\b(float|double)\b", text))


def _count(size: Expr, element: Type) -> Expr | None:
    """The size without its factor of `sizeof` one element."""
    match size:
        case Named(text) if _measures(text, element) and known_value(size) == _bytes(element):
            return Literal(1, size.type)
        case Op("*", (left, right)):
            for factor, other in ((left, right), (right, left)):
                if (rest := _count(factor, element)) is not None:
                    return Op("*", (rest, other), size.type)
    return None
