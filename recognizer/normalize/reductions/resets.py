"""A sum that is cleared after its use is also cleared before, so that no iteration needs another.

    for (j...) {        for (k...) s += t; c[j] = s; s = 0; }
    for (j...) { s = 0; for (k...) s += t; c[j] = s; s = 0; }

That changes nothing if `s` is zero as the nest starts. The guard tests it unless it is certain.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from recognizer.analysis.accesses import AccessSet
from recognizer.analysis.dependence import accumulates
from recognizer.analysis.liveness import escaping, may_run_again, named_by, read_first
from recognizer.ir import nest as ir
from recognizer.ir.expressions import ASSIGNMENTS, INCREMENTS, Expr, Literal, Op, Variable
from recognizer.ir.integers import connected
from recognizer.ir.statements import Block, Function, LoopStmt, declared, expressions
from recognizer.ir.types import INT
from recognizer.normalize.prepare.zeros import is_cleared


def clear_sums_first(
    versions: Sequence[ir.Nest], loop: LoopStmt, function: Function
) -> list[ir.Nest]:
    def cleared_first(nest: ir.Nest) -> ir.Nest:
        for total in _cleared_sums(nest):
            restarts = _Restarts(total, nest.is_as_written)
            body, _ = restarts.added_to(nest.body, is_zero=True)
            needs_zero = total in read_first(nest.body)
            if restarts.count:
                is_certain = not needs_zero or _starts_at_zero(total, loop, function)
                nest = nest.revised(body, [] if is_certain else [_zero_condition(total)])
        return nest

    return [nest if ir.has_opaque(nest.body) else cleared_first(nest) for nest in versions]


def _cleared_sums(nest: ir.Nest) -> list[Variable]:
    """The variables that a loop clears, and reads before that."""
    found = (
        node.target
        for loop in ir.loops_in(nest.body)
        for node in loop.body
        if isinstance(node, ir.Assign) and isinstance(node.target, Variable)
        if node.target.type.kind in ("real", "integer") and is_cleared(node.value)
        if node.target in read_first(loop.body)
    )
    return list(dict.fromkeys(found))


@dataclass
class _Restarts:
    total: Variable
    is_as_written: bool
    count: int = 0

    def added_to(self, body: ir.Body, is_zero: bool) -> tuple[ir.Body, bool]:
        """The new body, and whether the sum is zero after it, given whether it is before."""
        result: list[ir.Node] = []
        for node in body:
            if isinstance(node, ir.Assign) and node.target == self.total:
                is_zero = is_cleared(node.value)
            elif self.total in AccessSet((node,)).stored:
                is_zero = is_zero and isinstance(node, ir.Loop) and self._keeps_zero(node)
                node = self._restarted(node) if is_zero and isinstance(node, ir.Loop) else node
            result.append(node)
        return tuple(result), is_zero

    def _keeps_zero(self, loop: ir.Loop) -> bool:
        return ir.is_counted(loop) and replace(self).added_to(loop.body, True)[1]

    def _restarted(self, loop: ir.Loop) -> ir.Loop:
        body, _ = self.added_to(loop.body, True)
        if self.total in read_first(body) and self._is_added_to_first(body):
            at = next(i for i, node in enumerate(body) if self._is_used_in(node))
            start = ir.Assign(self.total, Literal(0, self.total.type), body[at].span)
            body = (*body[:at], start, *body[at:])
            self.count += 1
        # Under the user's own text, a thread's copy of the sum would lack the new start.
        return replace(loop, body=body, header=None if self.is_as_written else loop.header)

    def _is_used_in(self, node: ir.Node) -> bool:
        return any(each.place == self.total for each in AccessSet((node,)).accesses)

    def _is_added_to_first(self, body: ir.Body) -> bool:
        """The guard lets -0.0 pass for zero, and only a sum may have either sign."""
        first = next(each for each in AccessSet(body).accesses if each.place == self.total)
        return self.total.type.kind == "integer" or accumulates(first)


def _starts_at_zero(total: Variable, loop: LoopStmt, function: Function) -> bool:
    """Whether the loop runs once, and nothing else gives the variable another value."""
    is_own = total in declared(function.body) - escaping(function)
    if not is_own or total.name in function.macro_arguments or may_run_again(loop, function):
        return False
    return len(_changes(total, function.body)) == len(_changes(total, (loop,)))


def _changes(total: Variable, block: Block) -> list[Expr]:
    """The expressions that may set it to something other than zero."""
    return [
        node
        for node in expressions(block)
        if isinstance(node, Op) and node.op in ASSIGNMENTS | INCREMENTS
        if total in named_by(node.args[0]) and not (node.op == "=" and is_cleared(node.args[1]))
    ]


def _zero_condition(total: Variable) -> ir.Condition:
    """A floating-point `==` would draw a warning under -Wfloat-equal."""
    ops = ["<=", ">="] if total.type.is_floating else ["=="]
    test = connected("&&", (Op(op, (total, Literal(0, INT)), INT) for op in ops))
    return ir.Condition(test, f"{total.name} does not start at zero")
