"""Walking and rebuilding expressions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from operator import is_

from recognizer.ir.expressions import (
    ASSIGNMENTS,
    INCREMENTS,
    Call,
    Counter,
    Element,
    Expr,
    Extent,
    Index,
    Literal,
    Member,
    Named,
    Op,
    Unknown,
    Variable,
    address_of,
    as_expr,
    as_poly,
    deref,
)
from recognizer.ir.polynomial import Poly

Rewriter = Callable[[Expr], Expr]


def children(node: Expr | Poly) -> tuple[Expr, ...]:
    match node:
        case Op() | Call() | Unknown():
            return node.args
        case Member(inner) | Named(_, inner) | Extent(inner):
            return (inner,)
        case Index(poly) | Element(poly) | (Poly() as poly):
            return poly.atoms
    return ()


def walk(*roots: Expr | Poly) -> Iterator[Expr]:
    """Every expression in the roots, parents first and from left to right."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        if not isinstance(node, Poly):
            yield node
        stack += reversed(children(node))


def variables(*roots: Expr | Poly) -> set[Variable]:
    return {node for node in walk(*roots) if isinstance(node, Variable)}


def counters(*roots: Expr | Poly) -> frozenset[Counter]:
    return frozenset().union(*map(_counters, roots))


@lru_cache(maxsize=1 << 14)
def _counters(root: Expr | Poly) -> frozenset[Counter]:
    return frozenset([root]) if isinstance(root, Counter) else counters(*children(root))


def has_effect(node: Expr) -> bool:
    """Whether the node itself, apart from its operands, may change something."""
    if isinstance(node, Op):
        return node.op in ASSIGNMENTS or node.op in INCREMENTS or node.op == "check"
    return isinstance(node, Unknown) or (isinstance(node, Call) and not node.pure)


def may_trap(*roots: Expr | Poly) -> bool:
    """Whether it could be undefined to evaluate these where the original would not have."""
    for node in walk(*roots):
        match node:
            case Element() | Call() | Op("all"):
                return True
            case Op("/" | "%", (_, divisor)) if node.type.is_index and not known_value(divisor):
                return True
            case Op("+" | "-" | "*" | "<<" | ">>") if (
                node.type.is_index and known_value(node) is None
            ):
                return True
    return False


def map_children(node: Expr, change: Rewriter) -> Expr:
    """The node with each child changed, simplified where that exposes something."""
    match node:
        case Op("deref", (pointer,)):
            return node if (changed := change(pointer)) is pointer else deref(changed)
        case Op("address", (place,)):
            return node if (changed := change(place)) is place else address_of(changed)
        case Op() | Call() | Unknown():
            args = tuple(map(change, node.args))
            return node if all(map(is_, args, node.args)) else replace(node, args=args)
        case Member(record):
            return node if (changed := change(record)) is record else replace(node, record=changed)
        case Named(_, value):
            return node if (changed := change(value)) == value else changed
        case Extent(pointer):
            return replace(node, pointer=as_poly(change(pointer)).base or pointer)
        case Index(poly, type):
            return as_expr(map_poly(poly, change), type)
        case Element(address):
            moved = map_poly(address, change)
            return node if moved is address else Element(moved, node.type)
    return node


def map_poly(poly: Poly, change: Rewriter) -> Poly:
    return poly.map_atoms(lambda atom: as_poly(change(atom)))


def rewrite(node: Expr, change: Rewriter) -> Expr:
    """Apply `change` to every expression in the node, children first."""
    return change(map_children(node, lambda child: rewrite(child, change)))


def substitution(values: Mapping[Expr, Expr | Poly]) -> Rewriter:
    """A function that replaces whole expressions, all at once."""

    def apply(node: Expr) -> Expr:
        value = values.get(node)
        if value is None:
            return map_children(node, apply)
        return as_expr(value, node.type) if isinstance(value, Poly) else value

    return apply


def substitute(poly: Poly, values: Mapping[Expr, Expr | Poly]) -> Poly:
    return map_poly(poly, substitution(values))


def known_value(node: Expr | Poly) -> int | None:
    """The value of an integer in this build, looking through macros and constants."""
    match node:
        case Literal(int(value)) | Variable(value=int(value)) | Extent(length=int(value)):
            return value
        case Op("size", (container,)):
            return container.type.length
        case Named(_, inner) | Op("cast", (inner,)) if node.type.kind == "integer":
            return known_value(inner)
        case Op("neg" | "+" | "-" | "*" | "/" | "<<" | "min" | "max" as op, args):
            return _apply(op, [known_value(arg) for arg in args])
        case Index(poly) | (Poly() as poly):
            known = {atom: known_value(atom) for atom in poly.atoms}
            values = {atom: value for atom, value in known.items() if value is not None}
            return poly.map_atoms(lambda atom: Poly.of(values.get(atom, atom))).constant
    return None


def _apply(op: str, operands: list[int | None]) -> int | None:
    match op, operands:
        case "neg", [int(a)]:
            return -a
        case "/", [int(a), int(b)] if a >= 0 and b > 0:
            return a // b
        case "<<", [int(a), int(b)] if 0 <= b < 63:
            return a << b
        case _, [int(a), int(b)]:
            return {"+": a + b, "-": a - b, "*": a * b, "min": min(a, b), "max": max(a, b)}.get(op)
    return None
