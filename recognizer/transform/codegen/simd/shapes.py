"""What a compiler can vectorize, and how a loop walks through memory."""

from collections.abc import Iterator
from math import prod

from recognizer.analysis.paths import always_evaluated
from recognizer.ir.expressions import Call, Element, Expr, Literal, Op, Variable
from recognizer.ir.nest import Assign, Body, Branch, Loop, Node, all_roots, nodes, roots
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import children, counters, known_value, variables, walk
from recognizer.transform.codegen.simd.mathematics import has_vector_form
from recognizer.transform.legality.simd import scalars_set

LEAST_TRIPS = 16
"""Of a loop in lanes. To start and to combine the lanes of a sum takes as long as a dozen terms."""
_MOST_UNROLLED = 32
_IS_AN_INSTRUCTION = {"abs", "fabs", "fabsf", "min", "max"}


def is_flat(body: Body) -> bool:
    """Whether it has no loops but those that can be unrolled."""
    for node, context in nodes(body):
        trips = [
            known_value(each.trips) or 0 for each in (*context, node) if isinstance(each, Loop)
        ]
        if not all(0 < each <= LEAST_TRIPS for each in trips) or prod(trips) > _MOST_UNROLLED:
            return False
    return True


def is_plain(body: Body, may_call: bool) -> bool:
    """Whether a compiler has vector code for all of it. If it `may_call`, so has the C library.

    It has none for floating arithmetic under a test, as that could raise a flag.
    """
    parts = walk(*all_roots(body))
    return all(_is_plain_node(*each) for each in nodes(body)) and all(
        _is_plain_operation(each, may_call) for each in parts
    )


def _is_plain_node(node: Node, context: tuple[Node, ...]) -> bool:
    if any(isinstance(each, Branch) for each in context):
        is_copy = isinstance(node, Assign) and not _computes(node.value)
        return is_copy and isinstance(node, Assign) and isinstance(node.target, Variable)
    return isinstance(node, Assign | Loop | Branch)


def _is_plain_operation(node: Expr, may_call: bool) -> bool:
    if node.type.kind == "complex" or (node.type.is_scalar and node.type.bits > 64):
        return False
    match node:
        case Call(name, args) if args and not node.form:
            is_standard = node.callee is None or name.startswith("std::")
            is_instruction = is_standard and name.rpartition("::")[2] in _IS_AN_INSTRUCTION
            return is_instruction or (may_call and has_vector_form(node))
        case Op("/" | "%", (_, divisor)) if not node.type.is_floating:
            return known_value(divisor) is not None
        case Op("?:", (test, *arms)) if node.type.is_floating:
            return not any(_computes(each) for each in arms if each not in walk(test))
    return True


def _computes(value: Expr) -> bool:
    """Whether it loads from memory or does floating arithmetic."""
    match value:
        case Op("cast" | "neg", (Literal(),)):
            return False
        case Element() | Call():
            return True
        case Op() if value.type.is_floating:
            return True
    return any(map(_computes, children(value)))


def elements_in(body: Body) -> Iterator[Element]:
    return (x for x in walk(*all_roots(body)) if isinstance(x, Element) and x.type.is_scalar)


def certain_parts(loop: Loop) -> set[Expr | Poly]:
    """What each iteration is sure to evaluate, outside any inner loop."""
    return {x for node in loop.body for root in roots(node) for x in always_evaluated(root)}


def is_choice(term: Expr) -> bool:
    """Whether a term of a subscript is a clamp or the like."""
    is_signed = term.type.kind == "integer" and term.type.signed
    return is_signed and isinstance(term, Op) and term.op in ("?:", "min", "max")


def stride(element: Element, loop: Loop) -> Poly | None:
    """The distance between the elements of neighbouring iterations, if it is always the same."""
    step, rest = element.address.divide(Poly.of(loop.counter))
    is_data = not variables(element.address).isdisjoint(scalars_set(loop.body))
    return None if is_data or loop.counter in counters(step, rest) else step


def is_adjacent(element: Element, loop: Loop) -> bool:
    """Whether neighbouring iterations use neighbouring elements, or the same."""
    return (step := stride(element, loop)) is not None and step.constant in (-1, 0, 1)
