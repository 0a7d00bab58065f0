"""Terms that are zero are dropped from sums, where only the sign of a zero total can show it.

Anywhere else they stay: `x + 0.0` turns -0.0 into 0.0, which `atan2` and `1 / x` tell apart.
"""

from dataclasses import replace

from recognizer.analysis.accesses import AccessSet
from recognizer.ir.arithmetic import added_terms, is_number, is_zero
from recognizer.ir.expressions import Expr, Literal, Op, cast
from recognizer.ir.nest import Assign, Body, Context, Node, assignments, splice
from recognizer.ir.traversal import walk


def is_cleared(value: Expr) -> bool:
    """Whether it is zero in every bit, as -0.0 is not."""
    return is_zero(value) and not any(isinstance(n, Op) and n.op == "neg" for n in walk(value))


def drop_zero_terms(body: Body) -> Body:
    """Drop them from each statement that a pass has changed and that is part of a sum."""
    changed = (each for each, _ in assignments(body) if each.text is None)
    simpler = {
        each: replace(each, value=value)
        for each in changed
        if (value := without_zeros(each.value)) != each.value
    }
    if not simpler:
        return body
    accesses = AccessSet(body).accesses
    updates = {each for each, _ in assignments(body) if added_terms(simpler.get(each, each))}
    sums = {each.storage for each in accesses if each.writes and each.node in updates}
    of_sums = {each.node for each in accesses if each.storage in sums}

    def change(node: Node, _: Context) -> Body:
        return (simpler.get(node, node) if isinstance(node, Assign) and node in of_sums else node,)

    return splice(body, change)


def without_zeros(value: Expr) -> Expr:
    """A sum without its zero terms. Zero times a variable stays, as it may be NaN."""
    if not isinstance(value, Op) or not value.type.is_floating:
        return value
    if value.op in ("+", "-", "*", "neg", "cast"):
        value = replace(value, args=tuple(map(without_zeros, value.args)))
    elif value.op == "/":
        value = replace(value, args=(without_zeros(value.args[0]), value.args[1]))
    match value.op, value.args:
        case "+" | "-", (left, right) if is_zero(right):
            return cast(left, value.type)
        case "+", (left, right) if is_zero(left):
            return cast(right, value.type)
        case "*" | "/", (left, right) if is_zero(left) and is_number(right) and not is_zero(right):
            return Literal(0, value.type)
        case "*", (left, right) if is_zero(right) and is_number(left):
            return Literal(0, value.type)
    return value
