"""Another build may turn `#define STEP 1` into 0.25. New code has this build's conversions."""

from collections.abc import Iterator

from recognizer.ir.expressions import Element, Expr, Literal, Named, Op
from recognizer.ir.nest import Assign, Body, Branch, Condition, all_roots, nodes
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
    if are_passed:
        numbers = (part for root in _data(body) for part in _operands(root))
        found += (each for each in numbers if isinstance(each, Named) and each.varies)
    named = (each for each in found if isinstance(each, Named) and each.text in macros)
    return [
        _same_kind(each, are_passed) for each in dict.fromkeys(named) if each.type.kind != "complex"
    ]


def _data(body: Body) -> Iterator[Expr]:
    """What is computed with, as against the loops' bounds."""
    for node, _ in nodes(body):
        if isinstance(node, Assign | Branch):
            yield node.value if isinstance(node, Assign) else node.test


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


def _same_kind(macro: Named, is_passed: bool) -> Condition:
    is_exact = macro.type.is_floating or is_passed or not macro.type.signed
    type = macro.type.name if is_exact and macro.type.bits >= INT.bits else "long"
    test = Named(f"RECOGNIZE_SAME_KIND({macro.text}, {type})", Literal(1, INT), INT)
    return Condition(test, f"{macro.text} is another kind of number")
