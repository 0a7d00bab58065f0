"""Library calls that are loops or swaps, whose definitions are absent or too tangled to inline."""

import re
from collections.abc import Callable

from recognizer.ir.arithmetic import is_number, is_zero
from recognizer.ir.expressions import Call, Expr, Literal, Named, Op, Variable, cast, deref
from recognizer.ir.statements import Block, Declare, LoopStmt, Span, Statement, assignment
from recognizer.ir.traversal import fixed_value, known_value, walk
from recognizer.ir.types import INT, LONG, Type, pointer_to
from recognizer.normalize.prepare.zeros import is_cleared

Temporary = Callable[[str, Type], Variable]


def counted_loop(counter: Variable, count: Expr, body: Block, span: Span) -> LoopStmt:
    init = Declare(counter, span), assignment(counter, Literal(0, LONG), span)
    step = assignment(counter, Op("+", (counter, Literal(1, LONG)), LONG), span)
    return LoopStmt(init, Op("<", (counter, cast(count, LONG)), INT), body, (step,), span)


def as_loop(call: Call, temporary: Temporary, span: Span) -> tuple[Block, Expr] | None:
    """The statements that replace a call with pure arguments, and the call's value."""
    counter = temporary("i", LONG)

    def item(pointer: Expr) -> Expr:
        return deref(Op("+", (pointer, counter), pointer.type))

    def repeat(count: Expr, statement: Statement) -> LoopStmt:
        return counted_loop(counter, count, (statement,), span)

    match call.name.removeprefix("__builtin_") if call.callee is None else "", call.args:
        case "memset" | "std::memset", (Op("cast", (to,)) as result, value, size) if is_zero(value):
            element = to.type.pointee
            if (array := _whole_array(to, size)) and element.element.is_floating:
                return (assignment(array, Op("{}", (), array.type), span),), result
            if element.is_floating and not _may_grow(to) and (count := _count(size, element)):
                return (repeat(count, assignment(item(to), Literal(0, element), span)),), result
        case "memcpy" | "std::memcpy", (Op("cast", (to,)) as result, Op("cast", (source,)), size):
            element = to.type.pointee
            for vector in (element, source.type.pointee):
                is_whole = vector.kind == "vector" and fixed_value(size) == _bytes(vector)
                if is_whole and element.leaf == source.type.leaf:
                    sides = (deref(cast(each, pointer_to(vector))) for each in (to, source))
                    return (assignment(next(sides), next(sides), span),), result
            alike = element.is_always(source.type.pointee) and not _may_grow(to)
            if element.is_floating and alike and (count := _count(size, element)):
                return (repeat(count, assignment(item(to), item(source), span)),), result
        case "std::fill_n", (to, count, Op("address", (value,))) if value.type.is_scalar:
            element = to.type.pointee
            is_fixed = is_number(value) or isinstance(value, Variable)
            if is_fixed and element.is_floating and count.type.kind == "integer":
                filler = Literal(0, element) if is_cleared(value) else cast(value, element)
                filled = Op("max", (count, Literal(0, count.type)), count.type)
                loop = repeat(count, assignment(item(to), filler, span))
                return (loop,), Op("+", (to, filled), to.type)
        case "std::swap", (one, other) if one.type.pointee.is_floating:
            held = temporary("held", one.type.pointee)
            moves = (held, deref(one)), (deref(one), deref(other)), (deref(other), held)
            return (Declare(held, span), *(assignment(*m, span) for m in moves)), Literal(0, INT)
        case "std::transform_reduce", (x, end, y, start) if (
            x.type.pointee == y.type.pointee == call.type
        ):
            total = temporary("sum", call.type)
            added = Op("+", (total, Op("*", (item(x), item(y)), call.type)), call.type)
            loop = repeat(Op("-", (end, x), LONG), assignment(total, added, span))
            return (Declare(total, span), assignment(total, start, span), loop), total
    return None


def _whole_array(pointer: Expr, size: Expr) -> Variable | None:
    match pointer:
        case Op("decay", (Variable(storage="local") as array,)):
            is_own_size = bool(array.lengths) and {*array.lengths} <= {*walk(size)}
            is_fixed = all(fixed_value(each) is not None for each in (size, *array.lengths))
            is_whole = _bytes(array.type) == known_value(size) and (is_own_size or is_fixed)
            return array if is_whole else None
    return None


def _bytes(type: Type) -> int:
    return (type.length or 0) * _bytes(type.pointee) if type.kind == "array" else type.bits // 8


def _may_grow(pointer: Expr) -> bool:
    """Whether it is an array of one element, whose `sizeof` another build may make larger."""
    return any(part.type.kind == "array" and part.type.length == 1 for part in walk(pointer))


def _measures(text: str, element: Type) -> bool:
    """Whether the text is a `sizeof` that gives the element's size in other builds too."""
    return "sizeof" in text and not (element.alias and re.search(r"\b(float|double)\b", text))


def _count(size: Expr, element: Type) -> Expr | None:
    """The number of elements in a size in bytes, which must have `sizeof` one as a factor."""
    match size:
        case Named(text) if _measures(text, element) and known_value(size) == _bytes(element):
            return Literal(1, size.type)
        case Literal(value) if value == _bytes(element) and not element.alias:  # as in a macro
            return Literal(1, size.type)
        case Op("*", (left, right)):
            for factor, other in ((left, right), (right, left)):
                if (rest := _count(factor, element)) is not None:
                    return Op("*", (rest, other), size.type)
    return None
