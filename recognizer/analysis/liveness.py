"""Which variables are read again: after a loop in its function, and within a nest."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace

from recognizer.analysis.accesses import reads_of
from recognizer.ir import nest
from recognizer.ir.expressions import ASSIGNMENTS, Expr, Member, Named, Op, Unknown, Variable
from recognizer.ir.frozen import memoized
from recognizer.ir.statements import (
    Block,
    Declare,
    Evaluate,
    Function,
    If,
    Jump,
    LoopStmt,
    Other,
    Statement,
    Switch,
    expressions,
    mentioned,
    outermost_loops,
    own_expressions,
    statements,
)
from recognizer.ir.traversal import variables

Live = frozenset[Variable]


@memoized
def escaping(function: Function) -> Live:
    """The variables that something other than their own name in this function can reach."""
    found = {
        variable
        for variable in mentioned(function.body)
        if variable.storage == "global" or variable.name in function.hidden_names
    }
    for node in expressions(function.body):
        if isinstance(node, Unknown) or (isinstance(node, Op) and node.op == "address"):
            found.update(*map(named_by, node.args))
    return frozenset(found)


def may_run_again(loop: LoopStmt, function: Function) -> bool:
    """Whether one call of the function may start the loop twice."""
    is_outermost = any(each is loop for each in outermost_loops(function.body))
    return not is_outermost or any(isinstance(each, Other) for each in statements(function.body))


def named_by(place: Expr) -> set[Variable]:
    """The variables that an expression may be, or be a part of."""
    match place:
        case Variable():
            return {place}
        case Member(inner) | Named(_, inner):
            return named_by(inner)
        case Op(op, args) if op in ("?:", ",", "++", "--") or op in ASSIGNMENTS:
            return {variable for arg in args for variable in named_by(arg)}
    return set()


@dataclass(frozen=True)
class _Exits:
    on_break: Live = frozenset()
    on_continue: Live = frozenset()


class Liveness:
    def __init__(self, function: Function) -> None:
        self.escaping = escaping(function)
        self._body = function.body
        self._after: dict[int, Live] = {}
        self._at_body: dict[int, Live] = {}
        """A loop's fixpoint resumes from its last result, or each level would double the work."""
        self._structured = not any(isinstance(each, Other) for each in statements(function.body))
        if self._structured:
            self._block(function.body, frozenset(), _Exits())

    def after(self, loop: LoopStmt) -> Live:
        if loop.joined and isinstance(last := loop.init[-1], LoopStmt) and self._structured:
            return self.after(last)
        if self._structured:
            return self._after[id(loop)] | self.escaping
        # With a `goto` or a `try` in the function, any statement may come next, even the loop.
        inside = {id(each) for each in statements((loop,))}
        others = (each for each in statements(self._body) if id(each) not in inside)
        read = variables(*(root for each in others for root in own_expressions(each)))
        return self._uncached()._statement(loop, frozenset(), _Exits()) | read | self.escaping

    def entering(self, loop: LoopStmt) -> Live:
        """What an iteration of the loop may read before it has set it."""
        own = self._uncached()
        return own._block(loop.body + loop.step, frozenset(), _Exits()) | variables(loop.test)

    def _uncached(self) -> "Liveness":
        own = copy(self)
        own._after, own._at_body = {}, {}
        return own

    def _block(self, block: Block, live: Live, exits: _Exits) -> Live:
        for statement in reversed(block):
            live = self._statement(statement, live, exits)
        return live

    def _statement(self, statement: Statement, live: Live, exits: _Exits) -> Live:
        match statement:
            case Evaluate(value):
                return _before(value, live)
            case Declare(variable):
                return live - {variable}
            case If(test, then, otherwise):
                either = self._block(then, live, exits) | self._block(otherwise, live, exits)
                return _before(test, either)
            case LoopStmt():
                return self._loop(statement, live)
            case Switch(value, cases):
                inside, entered, rest = replace(exits, on_break=live), live, live
                for case in reversed(cases):
                    rest = self._block(case.body, rest, inside)
                    entered |= rest
                return _before(value, entered)
            case Jump("return", result):
                return frozenset(variables(result) if result else ())
            case Jump(keyword):
                return exits.on_break if keyword == "break" else exits.on_continue
        return live | mentioned((statement,))

    def _loop(self, loop: LoopStmt, after: Live) -> Live:
        self._after[id(loop)] = self._after.get(id(loop), frozenset()) | after
        at_body = self._at_body.get(id(loop), frozenset())
        while True:
            at_test = _before(loop.test, after | at_body)
            at_step = self._block(loop.step, at_test, _Exits())
            grown = at_body | self._block(loop.body, at_step, _Exits(after, at_step))
            if grown == at_body:
                return self._block(loop.init, at_test if loop.tests_first else at_body, _Exits())
            at_body = self._at_body[id(loop)] = grown


def _before(value: Expr, live: Live) -> Live:
    match value:
        case Op("=", (Variable() as target, source)):
            return _before(source, live - {target})
        case Op(",", (first, second)):
            return _before(first, _before(second, live))
    return live | variables(value)


def live_after(body: nest.Body, at_end: Iterable[Variable]) -> dict[nest.Node, Live]:
    """For each node of a nest, the scalars whose values are read later."""
    after: dict[nest.Node, Live] = {}
    _live_before(body, frozenset(at_end), after)
    return after


def read_first(body: nest.Body) -> Live:
    """The scalars that a part of a nest may read before it assigns them."""
    return _live_before(body, frozenset(), {})


def _live_before(body: nest.Body, live: Live, after: dict[nest.Node, Live]) -> Live:
    for node in reversed(body):
        after[node] = live
        match node:
            case nest.Loop():
                again = _live_before(node.body, live, after)
                live |= again if again <= live else _live_before(node.body, live | again, after)
            case nest.Branch(_, then, otherwise):
                live = _live_before(then, live, after) | _live_before(otherwise, live, after)
            case nest.Assign(Variable() as target):
                live -= {target}
        live |= {place for place in reads_of(node) if isinstance(place, Variable)}
    return live
