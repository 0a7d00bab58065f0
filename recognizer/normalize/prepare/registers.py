"""Vectors, and the small arrays that they are stored in, as one scalar variable for each lane.

float t[4], *p = t;  _mm_storeu_ps(p, v);  for (l = 0; l < 4; l++) s += t[l];
t[0] = v[0]; ... t[3] = v[3];              s += t[0]; ... s += t[3];
"""

import operator
from collections import Counter
from dataclasses import replace
from math import prod

from recognizer.ir.expressions import Expr, Literal, Named, Op, Variable
from recognizer.ir.statements import (
    Block,
    Evaluate,
    Jump,
    LoopStmt,
    Statement,
    assigned,
    assignment,
    declared,
    expressions,
    map_blocks,
    map_expressions,
    statements,
)
from recognizer.ir.traversal import fixed_value, substitution, variables
from recognizer.ir.types import Type

MOST_LANES = 128
"""In one variable."""
_MOST_IN_AN_ARRAY_OF_NUMBERS = 32
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARE["!="] = operator.ne


class Unsplittable(Exception):
    """A vector is used in a way that has no lanes."""


def lane_count(type: Type) -> int:
    """The numbers in a vector or an array, or 0 if that is not known."""
    is_several = type.kind in ("array", "vector")
    return (type.length or 0) * lane_count(type.pointee) if is_several else int(type.kind == "real")


def root_of(node: Expr) -> Variable | None:
    """The variable in which a place lies, or into which a pointer leads without a load."""
    match node:
        case Variable() if node.type.kind != "pointer":
            return node
        case Named(_, inner) | Op("address" | "decay", (inner,)):
            return root_of(inner)
        case Op("deref", (pointer,)) if node.type.kind != "pointer":
            return root_of(pointer)
        case Op("+" | "-" | "cast", (pointer, *_)) if (
            node.type.kind == pointer.type.kind == "pointer"
        ):
            return root_of(pointer)
    return None


def small_vector_variables(block: Block) -> set[Variable]:
    """Those that hold vectors, or in which the block accesses one."""
    nodes = (*expressions(block), *declared(block))
    roots = filter(None, (root_of(each) for each in nodes if each.type.element.kind == "vector"))
    return {
        each
        for each in roots
        for most in [MOST_LANES if each.type.has_vectors else _MOST_IN_AN_ARRAY_OF_NUMBERS]
        if each.storage != "global" and 1 < lane_count(each.type) <= most
    }


def lane(register: Variable, index: int) -> Variable:
    """It is named as the source would write it, so that it can still be printed."""
    if not 0 <= index < lane_count(register.type):
        raise Unsplittable
    return Variable(f"{register.name}[{index}]", register.type.leaf, register.key)


def offset_of(place: Expr, number: Type) -> int:
    """How many numbers come before a place or a pointer's target in its variable."""
    match place:
        case Variable() if place.type.leaf == number:
            return 0
        case Named(_, inner) | Op("address" | "decay" | "cast" | "deref", (inner,)):
            return offset_of(inner, number)
        case Op("+" | "-" as op, (pointer, count)) if pointer.type.leaf == number:
            if (steps := fixed_value(count)) is not None:
                distance = prod((steps, lane_count(pointer.type.pointee), 1 if op == "+" else -1))
                return offset_of(pointer, number) + distance
    raise Unsplittable


def without_fixed_pointers(block: Block) -> Block:
    """Replace each pointer that only ever holds one address in a small local variable."""
    nodes = [each for each in expressions(block) if isinstance(each, Op)]
    changes = Counter(each.args[0] for each in nodes if each.op in ("=", "address"))
    for each in statements(block):
        match each:
            case Evaluate(Op("=", (Variable(type=Type("pointer")) as pointer, address))) if (
                (root := root_of(address))
                and variables(address) == {root}
                and 0 < lane_count(root.type) <= MOST_LANES
                and changes[pointer] == 1
                and pointer in declared(block)
            ):
                rest = map_expressions(_without(block, each), substitution({pointer: address}))
                return without_fixed_pointers(rest)
    return block


def _without(block: Block, unwanted: Statement) -> Block:
    kept = (each for each in block if each is not unwanted)
    return tuple(map_blocks(each, lambda inner: _without(inner, unwanted)) for each in kept)


def unrolled(block: Block, registers: set[Variable], escaping: frozenset[Variable]) -> Block:
    """Write out the loops whose counters pick a part of a register."""

    def unroll(statement: Statement) -> Block:
        match statement:
            case LoopStmt(
                (*_, Evaluate(Op("=", (Variable() as counter, start)))),
                step=(Evaluate(Op("=", (stepped, _))),),
                prelude=(),
                tests_first=True,
            ) if counter == stepped and counter not in escaping:
                parts = (each for each in expressions(statement.body) if root_of(each) in registers)
                if counter in variables(*parts):
                    return unrolled(_copies(statement, counter, start), registers, escaping)
        return (map_blocks(statement, lambda inner: unrolled(inner, registers, escaping)),)

    return tuple(each for statement in block for each in unroll(statement))


def _copies(loop: LoopStmt, counter: Variable, value: Expr) -> Block:
    """The body for each value of the counter."""
    jumps = any(isinstance(each, Jump) for each in statements(loop.body))
    if jumps or counter in assigned(loop.body) or counter.storage == "global":
        raise Unsplittable
    result = loop.init
    for _ in range(MOST_LANES):
        now = Literal(_constant(value), counter.type)
        at_this_value = substitution({counter: now})
        match at_this_value(loop.test), loop.step:
            case Op(op, sides), (Evaluate(Op("=", (_, following))),) if op in _COMPARE:
                if not _COMPARE[op](*map(_constant, sides)):
                    return (*result, assignment(counter, now, loop.span))
                result += _without_text(map_expressions(loop.body, at_this_value))
                value = at_this_value(following)
    raise Unsplittable


def _without_text(block: Block) -> Block:
    """A statement that looks unchanged may still name the counter, as in a `sizeof`."""
    return tuple(replace(each, text=None) if isinstance(each, Evaluate) else each for each in block)


def _constant(node: Expr) -> int:
    if (value := fixed_value(node)) is None:
        raise Unsplittable
    return value
