"""Which `for` headers can be copied into a residual loop as the user wrote them."""

from collections.abc import Mapping, Sequence

from recognizer.ir.expressions import Counter, Expr, Op, Variable
from recognizer.ir.nest import Header
from recognizer.ir.polynomial import Poly
from recognizer.ir.statements import (
    Declare,
    Evaluate,
    LoopStmt,
    Statement,
    assigned,
    declared,
    mentioned,
)
from recognizer.ir.traversal import variables
from recognizer.normalize.induction.closed_forms import entry


def plain_counter(loop: LoopStmt, induction: set[Variable]) -> Variable | None:
    """The one variable that the header steps, if it uses no other of the `induction` variables."""
    match [each for each in loop.init if not isinstance(each, Declare)]:
        case [Evaluate(Op("=", (Variable() as counter, start)))] if loop.header:
            used = variables(start, loop.test) | mentioned(loop.step)
            alone = all(_sets(each, counter) for each in loop.step)
            alone &= assigned(loop.init) == {counter}
            steady = counter not in assigned(loop.body) | variables(start)
            if alone and steady and used & induction == {counter}:
                return counter
    return None


def _sets(statement: Statement, counter: Variable) -> bool:
    match statement:
        case Evaluate(Op("=", (target, _))):
            return target == counter
    return False


def header(
    loop: LoopStmt, variable: Variable, forms: Mapping[Expr, Poly], counter: Counter
) -> Header | None:
    """The header, given the closed forms of the loop's variables."""
    value = forms.get(entry(variable, counter.loop))
    if loop.header is None or value is None:
        return None
    step, start = value.divide(Poly.of(counter))
    if step.constant not in (1, -1) or variable.type.kind != "integer":
        return None
    return Header(loop.header, variable, start, step.constant, variable in declared(loop.init))


def loop_name(loop: LoopStmt, changed: Sequence[Variable]) -> str:
    """What people would call the loop: the variable that its test watches."""
    tested = variables(loop.test) | mentioned(loop.prelude)
    return next((v.name for v in changed if v in tested and v.key > 0), "t")
