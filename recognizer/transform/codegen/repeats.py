"""A call that a residual loop would make several times is made once.

The normal form has no temporaries, so `e = exp(s)` stands wherever `e` did. A compiler cannot
merge the copies, since each may set `errno`.
"""

from collections.abc import Callable
from dataclasses import replace

from recognizer.analysis.accesses import loads
from recognizer.analysis.paths import always_evaluated
from recognizer.ir.expressions import Call, Element, Expr, Variable
from recognizer.ir.nest import Assign, Body, Branch, Loop, Node, Place, assignments, map_bodies
from recognizer.ir.traversal import counters, map_children


def with_calls_shared(body: Body, temporary: Callable[[Call], Variable]) -> Body:
    """Each temporary is assigned just before the statement that first needs it."""
    if not body:
        return ()
    first = body[0]
    for call in _certain_calls(first):
        if _Sharing(call, call).uses_in(body) > 1:
            variable = temporary(call)
            rest = _Sharing(call, variable).applied(body)
            return with_calls_shared((Assign(variable, call, first.span), *rest), temporary)
    inside = map_bodies(first, lambda part: with_calls_shared(part, temporary))
    return (inside, *with_calls_shared(body[1:], temporary))


def _certain_calls(node: Node) -> list[Call]:
    """The math functions that it calls whenever it runs, unless it is printed as it was written."""
    match node:
        case Assign(value=root, text=None) | Branch(root):
            return [c for c in always_evaluated(root) if isinstance(c, Call) and _is_math(c)]
    return []


def _is_math(call: Call) -> bool:
    of_numbers = all(each.type.kind in ("real", "integer") for each in call.args)
    return call.pure and call.callee is None and call.type.kind == "real" and of_numbers


class _Sharing:
    """Puts a value in place of a call, until a statement changes what the call reads."""

    def __init__(self, call: Call, value: Expr) -> None:
        self._call, self._value = call, value
        self._uses = 0
        self._is_valid = True

    def uses_in(self, body: Body) -> int:
        self.applied(body)
        return self._uses

    def applied(self, body: Body) -> Body:
        return tuple(self._node(node) if self._is_valid else node for node in body)

    def _node(self, node: Node) -> Node:
        match node:
            case Assign(target, value):
                new = node if node.text else replace(node, value=self._expression(value))
                self._is_valid = not self._is_read(target)
                return new
            case Branch(test, then, otherwise):
                test, then = self._expression(test), self.applied(then)
                was_valid, self._is_valid = self._is_valid, True
                otherwise = self.applied(otherwise)
                self._is_valid &= was_valid
                return replace(node, test=test, then=then, otherwise=otherwise)
            case Loop(body=body):
                self._is_valid = not any(self._is_read(s.target) for s, _ in assignments(body))
                return replace(node, body=self.applied(body))
        return node

    def _expression(self, node: Expr) -> Expr:
        self._uses += node == self._call
        return self._value if node == self._call else map_children(node, self._expression)

    def _is_read(self, target: Place) -> bool:
        """The guard keeps arrays of different names apart, but not the rows of one table."""
        read = loads(self._call)
        if not isinstance(target, Element):
            return target in read
        base = target.address.base
        bases = [each.address.base for each in read if isinstance(each, Element)]
        return any(not (base and each) or each == base or counters(each, base) for each in bases)
