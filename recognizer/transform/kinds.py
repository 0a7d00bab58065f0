"""Another build may turn `#define STEP 1` into 0.25. New code has this build's conversions."""

from collections.abc import Iterator

from recognizer.ir.expressions import Element, Expr, Literal, Named, Op
from recognizer.ir.nest import Body, Condition, all_roots
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import children, walk
from recognizer.ir.types import INT


def same_kinds(body: Body, macros: frozenset[str], are_passed: bool = False) -> list[Condition]:
    """Tests of the macros that a printed conversion rests on.

    If they `are_passed` to a kernel, each has the type of its parameter too.
    """
    found: list[Expr | Poly] = []
    for node in walk(*all_roots(body)):
        match node:
            case Op("cast", (value,), type) if type.is_floating and not value.type.is_floating:
                found += _operands(value) if are_passed or not isinstance(value, Named) else ()
            case Op("/", _, type) if type.is_floating and _may_be_integer(node):
                found += _operands(node)
            case Named(type=type) if are_passed and type.is_floating:
                found.append(node)
    named = (each for each in found if isinstance(each, Named) and each.text in macros)
    return [_same_kind(each) for each in dict.fromkeys(named) if each.type.kind != "complex"]


def _operands(node: Expr | Poly) -> Iterator[Expr | Poly]:
    """Not those of a subscript, which must be an integer in any build."""
    yield node
    for child in () if isinstance(node, Element | Named) else children(node):
        yield from _operands(child)


def _may_be_integer(node: Expr) -> bool:
    match node:
        case Op("+" | "-" | "*" | "/" | "neg" | "cast", operands):
            return all(map(_may_be_integer, operands))
    return isinstance(node, Named) or not node.type.is_floating


def _same_kind(macro: Named) -> Condition:
    type = macro.type.name if macro.type.is_floating else "long"
    test = Named(f"RECOGNIZE_SAME_KIND({macro.text}, {type})", Literal(1, INT), INT)
    return Condition(test, f"{macro.text} is another kind of number")
