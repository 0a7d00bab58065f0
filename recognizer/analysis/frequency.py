"""Estimates of sizes and of how often a loop runs, from the calls in its file.

Another file or another build may prove them wrong, so they may decide cost but never legality.
"""

from collections.abc import Callable
from math import inf

from recognizer.ir.expressions import ASSIGNMENTS, INCREMENTS, Call, Expr, Op, Variable
from recognizer.ir.polynomial import Poly
from recognizer.ir.program import Program
from recognizer.ir.statements import (
    Block,
    Function,
    LoopStmt,
    Other,
    Statement,
    all_loops,
    blocks,
    expressions,
    own_expressions,
    statements,
)
from recognizer.ir.traversal import known_value, substitute, variables, walk

_DEEPEST = 6
"""The most calls and assignments that are followed back. This also ends a recursion."""


def times_started(loop: LoopStmt, function: Function, program: Program) -> float:
    """In one run of the program; infinity if that is not known."""
    return _times(
        lambda each: isinstance(each, LoopStmt) and each.span == loop.span,
        function,
        program,
        _DEEPEST,
    )


def least_value(size: Poly, function: Function, program: Program) -> int | None:
    """Its value when each of its variables has the least that any call gives it."""
    return _value(size, function, program, min, _DEEPEST)


def _times(
    is_wanted: Callable[[Statement], bool], function: Function, program: Program, depth: int
) -> float:
    """How often the wanted statements of a function run."""

    def within(block: Block) -> float:
        inner = ((each, sum(map(within, blocks(each)))) for each in block)
        repeated = sum(count * _trips(each, function, program) for each, count in inner if count)
        return repeated + sum(map(is_wanted, block))

    def calls_it(statement: Statement) -> bool:
        found = walk(*own_expressions(statement))
        return any(isinstance(each, Call) and each.callee == function.key for each in found)

    if depth == 0 or any(isinstance(each, Other) for each in statements(function.body)):
        return inf
    if function.name == "main":
        return within(function.body)
    callers = {caller.key: caller for caller, _ in _calls(function, program)}
    tests = (s for each in callers.values() for s in all_loops(each.body))
    if any(map(calls_it, tests)):  # a loop's own expression is its test
        return inf
    calls = sum(_times(calls_it, caller, program, depth - 1) for caller in callers.values())
    return within(function.body) * calls if calls else inf


def _trips(statement: Statement, function: Function, program: Program) -> float:
    """A loop is taken to count up from zero. Any other statement runs its blocks once."""
    match statement:
        case LoopStmt(test=Op("<" | "<=", (counter, limit))) if counter.type.kind == "integer":
            most = _value(Poly.of(limit), function, program, max, _DEEPEST)
            return inf if most is None or most < 1 else most
    return inf if isinstance(statement, LoopStmt) else 1


def _calls(function: Function, program: Program) -> list[tuple[Function, Call]]:
    """In a file without `main`, the callers of a public function are likely to be elsewhere."""
    has_main = any(each.name == "main" for each in program.mentioning("main"))
    is_plain = function.name.isidentifier() and function.span.file == program.path
    return program.calls_to(function) if is_plain and (function.private or has_main) else []


def _value(
    size: Poly, function: Function, program: Program, pick: Callable[[list[int]], int], depth: int
) -> int | None:
    if (value := known_value(size)) is not None or depth == 0:
        return value
    values: dict[Expr, Expr | Poly] = {}
    for variable in (each for each in variables(size) if known_value(each) is None):
        sources = _sources(variable, function, program)
        found = [_value(Poly.of(each), home, program, pick, depth - 1) for home, each in sources]
        known = [each for each in found if each is not None]
        if not known or len(known) < len(found):
            return None
        values[variable] = Poly.of(pick(known))
    return known_value(substitute(size, values))


def _sources(
    variable: Variable, function: Function, program: Program
) -> list[tuple[Function, Expr]]:
    """The expressions that a variable may get its value from; none if they cannot all be told."""
    uses = (each for each in expressions(function.body) if isinstance(each, Op))
    changes = [e for e in uses if e.op in {*ASSIGNMENTS, *INCREMENTS, "address"}]
    changes = [each for each in changes if each.args[0] == variable]
    if variable.storage == "global" or any(each.op != "=" for each in changes):
        return []
    assigned = [(function, each.args[1]) for each in changes]
    if variable not in function.parameters:
        return assigned
    at, calls = function.parameters.index(variable), _calls(function, program)
    if not calls or any(len(call.args) != len(function.parameters) for _, call in calls):
        return []
    return [*assigned, *((caller, call.args[at]) for caller, call in calls)]
