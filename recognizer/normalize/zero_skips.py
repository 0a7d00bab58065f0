"""A test that only avoids adding zeros is dropped.

    if (a[i][k] != 0) for (j...) c[i][j] += a[i][k] * b[k][j];

Zero times an infinity or a NaN is not zero, so each statement keeps the factor that was tested,
and the guard makes sure that it is never zero or that the other factors are finite.
"""

from collections import Counter
from dataclasses import replace

from recognizer.analysis.accesses import Memory
from recognizer.ir.arithmetic import added_terms, is_zero, uncast, unwidened
from recognizer.ir.expressions import Element, Expr, Literal, Named, Op, Variable, as_poly
from recognizer.ir.nest import Assign, Body, Branch, Context, Loop, Nest, Node, nodes, splice


def drop_zero_skips(nest: Nest) -> Nest:
    return nest.revised(splice(nest.body, _unskipped))


def _unskipped(node: Node, _: Context) -> Body:
    if not isinstance(node, Branch) or not (found := _tested(node.test)):
        return (node,)
    factor, when_nonzero = found
    body, other = (node.then, node.otherwise) if when_nonzero else (node.otherwise, node.then)
    body = splice(body, _unskipped)
    inside = [each for each, _ in nodes(body) if not isinstance(each, Loop)]
    if other or Memory(body).changes(factor) or not all(adds_multiple(s, factor) for s in inside):
        return (node,)

    def mark(each: Node, _: Context) -> Body:
        if not isinstance(each, Assign):
            return (each,)
        both = each.unless_zero and Op("*", (each.unless_zero, factor), factor.type)
        return (replace(each, unless_zero=both or factor),)

    return splice(body, mark)


def _tested(test: Expr) -> tuple[Expr, bool] | None:
    """The real number that is compared with zero, and whether the test says it is not."""
    match as_poly(test).atom if test.type.is_index else test:
        case Op("!", (inner,)):
            return (found[0], not found[1]) if (found := _tested(inner)) else None
        case Op("==" | "!=" as op, (value, zero)) if is_zero(zero):
            is_nonzero = op == "!="
        case Op("==" | "!=" as op, (zero, value)) if is_zero(zero):
            is_nonzero = op == "!="
        case _:
            value, is_nonzero = test, True
    is_exact = value.type.kind == "real" and unwidened(value) == uncast(value)
    return (uncast(value), is_nonzero) if is_exact else None


def adds_multiple(node: Node, factor: Expr) -> bool:
    added = added_terms(node) if isinstance(node, Assign) else None
    if not added or len(added) > 1 or added[0][1].type.kind != "real":
        return False
    parts = factors_of(added[0][1])
    plain = all(isinstance(part, Element | Variable | Literal | Named) for part in parts)
    return plain and Counter(factors_of(factor)) <= Counter(parts)


def factors_of(value: Expr) -> list[Expr]:
    match uncast(value):
        case Op("*" | "neg", args):
            return [factor for arg in args for factor in factors_of(arg)]
        case Op("cast", (Literal() as number,)):
            return [number]
    return [uncast(value)]
