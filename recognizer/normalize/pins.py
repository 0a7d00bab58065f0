"""A nest holds only in the builds that choose the same instances, overloads and types."""

from collections.abc import Iterable
from dataclasses import replace

from recognizer.ir.expressions import Literal, Named
from recognizer.ir.nest import Condition, Nest, same_type
from recognizer.ir.spelling import spell
from recognizer.ir.statements import Function
from recognizer.ir.types import INT, Type, one_for_each_name


def with_pins(nest: Nest, function: Function, inlined: Iterable[Function]) -> Nest:
    pins = [pin for span, pin in function.pins if nest.span.contains(span)]
    pins += [pin for callee in inlined for _, pin in callee.pins]
    if not pins:
        return nest
    if None in pins:
        detail = "a template's argument comes from a macro whose value cannot be tested"
        return nest.blocked("macro", detail, nest.span)
    conditions = sorted({_condition(pin) for pin in pins if pin}, key=repr)
    types = (*nest.floating_types, *(pin for pin in pins if isinstance(pin, Type)))
    return replace(
        nest,
        conditions=tuple(dict.fromkeys((*conditions, *nest.conditions))),
        floating_types=one_for_each_name(types),
    )


def _condition(pin: Type | Named) -> Condition:
    if isinstance(pin, Type):
        return same_type(pin)
    test = Named(f"((long){pin.text} == {spell(pin.value)})", Literal(1, INT), INT)
    return Condition(test, f"{pin.text.removeprefix('::')} has another value")
