"""Giving a name to a value that the statements of a residual loop compute.

The normal form has no temporaries, so `exp(s)` stands wherever the `e` of `e = exp(s)` did. A
compiler cannot merge such calls, since each may set `errno`.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from recognizer.analysis.accesses import loads
from recognizer.analysis.paths import always_evaluated
from recognizer.analysis.ranges import holds
from recognizer.ir.expressions import Call, Element, Expr
from recognizer.ir.integers import is_positive
from recognizer.ir.nest import Assign, Body, Branch, Loop, Node, Place, assignments
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import counters, map_children


def certain_values(node: Node, known: Collection[Expr]) -> list[Expr]:
    """What it computes whenever it runs, and so may be computed just before it.

    `known` holds the tests that have passed. A statement that has its text is left as it is.
    """
    match node:
        case Assign(value=root, text=None) | Branch(root):
            return [each for each in always_evaluated(root) if not isinstance(each, Poly)]
        case Loop(counter, trips, body) if holds(is_positive(trips), known):
            inside = (value for each in body for value in certain_values(each, known))
            return [value for value in inside if counter not in counters(value)]
    return []


def repeated_call(body: Body) -> Call | None:
    """A math function that the first statement calls, and whose result is needed again."""
    values = [] if isinstance(body[0], Loop) else certain_values(body[0], ())
    calls = (each for each in values if isinstance(each, Call) and _is_math(each))
    return next((call for call in calls if replaced(body, call, call)[1] > 1), None)


def replaced(
    body: Body, value: Expr, name: Expr, where: Callable[[Node], bool] = lambda _: True
) -> tuple[Body, int]:
    """The body with a name for a value, until what that reads changes, and how often it is used."""
    replacer = _Replacer(value, name, where)
    return replacer.applied(body), replacer.uses


def _is_math(call: Call) -> bool:
    of_numbers = all(each.type.kind in ("real", "integer") for each in call.args)
    return call.pure and call.callee is None and call.type.kind == "real" and of_numbers


class _Replacer:
    def __init__(self, value: Expr, name: Expr, where: Callable[[Node], bool]) -> None:
        self._value, self._name, self._where = value, name, where
        self._is_valid = True
        self.uses = 0

    def applied(self, body: Body) -> Body:
        return tuple(self._node(node) if self._is_valid else node for node in body)

    def _node(self, node: Node) -> Node:
        match node:
            case Assign(target, value):
                is_kept = node.text or not self._where(node)
                new = node if is_kept else replace(node, value=self._expression(value))
                self._is_valid = not self._is_read(target)
                return new
            case Branch(test, then, otherwise):
                test = self._expression(test) if self._where(node) else test
                then = self.applied(then)
                was_valid, self._is_valid = self._is_valid, True
                otherwise = self.applied(otherwise)
                self._is_valid &= was_valid
                return replace(node, test=test, then=then, otherwise=otherwise)
            case Loop(body=body):
                self._is_valid = not any(self._is_read(s.target) for s, _ in assignments(body))
                return replace(node, body=self.applied(body))
        return node

    def _expression(self, node: Expr) -> Expr:
        self.uses += node == self._value
        return self._name if node == self._value else map_children(node, self._expression)

    def _is_read(self, target: Place) -> bool:
        """Arrays of different names do not overlap here, but two rows of a table may be one."""
        read = loads(self._value)
        if not isinstance(target, Element):
            return target in read or target == self._name
        base = target.address.base
        bases = [each.address.base for each in read if isinstance(each, Element)]
        return any(not (base and each) or each == base or counters(each, base) for each in bases)
