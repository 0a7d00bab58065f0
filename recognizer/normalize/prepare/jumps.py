"""`switch`, `continue` and early `return` become `if` and `else`.

A `break` at either end of a body joins the loop's test, and an `if` that aborts or throws
becomes a check.
"""

from collections.abc import Callable
from dataclasses import replace

from recognizer.ir.expressions import COMPARISONS, Call, Expr, Literal, Op
from recognizer.ir.statements import (
    Block,
    Evaluate,
    If,
    Jump,
    LoopStmt,
    Other,
    Statement,
    Switch,
    map_blocks,
    statements,
    ways_out,
)
from recognizer.ir.traversal import any_effect, walk
from recognizer.ir.types import INT, OTHER

_MOST_STATEMENTS = 400
_NO_RETURN = {"throw", "abort", "exit", "_Exit", "terminate"}


def remove_jumps(block: Block) -> Block:
    """Remove the jumps that stay within an iteration. Tests must be free of side effects."""
    return tuple(
        each
        for statement in block
        for each in _without_local_jumps(map_blocks(statement, remove_jumps))
    )


def _without_local_jumps(statement: Statement) -> Block:
    match statement:
        case LoopStmt(
            _, test, (If(done, (Jump("break"),), ()), *rest), prelude=(), tests_first=True
        ) if _compares_integers(done):
            both = Op("&&", (test, Op("!", (done,), INT)), INT)
            return _without_local_jumps(
                replace(statement, test=both, body=tuple(rest), header=None)
            )
        case LoopStmt(_, Literal(1), (*rest, If(done, (Jump("break"),), ())), (), prelude=()) if (
            _compares_integers(done) and not any(jumps(s, "continue") for s in rest)
        ):
            onward = Op("!", (done,), INT)
            return (
                replace(statement, test=onward, body=tuple(rest), tests_first=False, header=None),
            )
        case LoopStmt() if (body := without_jumps(statement.body, "continue")) is not None:
            return (replace(statement, body=body),)
        case If(test, then, otherwise, span) if _never_returns(then):
            return Evaluate(Op("check", (Op("!", (test,), INT),), OTHER), span), *otherwise
        case Switch(value) if not any_effect(value) and (chain := _as_ifs(statement)) is not None:
            return chain
    return (statement,)


def reports_as_checks(block: Block) -> Block:
    """In an accessor, a test of integers that leads to an unknown call reports a bad subscript.

    It becomes a check, so the original runs whenever there is something to report.
    """
    return tuple(part for each in block for part in _as_check(each))


def _as_check(statement: Statement) -> Block:
    if not isinstance(statement, If):
        return (statement,)
    test, span = statement.test, statement.span
    then, otherwise = map(reports_as_checks, (statement.then, statement.otherwise))
    is_plain = not any_effect(test) and not any(each.type.is_floating for each in walk(test))
    if not is_plain or _calls_out(then) == _calls_out(otherwise):
        return (replace(statement, then=then, otherwise=otherwise),)
    passes, rest = (Op("!", (test,), INT), otherwise) if _calls_out(then) else (test, then)
    return Evaluate(Op("check", (passes,), OTHER), span), *rest


def _calls_out(block: Block) -> bool:
    """Whether it has a statement that is only a call, which could not be inlined."""
    values = (each.value for each in block if isinstance(each, Evaluate))
    calls = (
        each.args[0] if isinstance(each, Op) and each.op == "deref" else each for each in values
    )
    return any(isinstance(each, Call) and not each.pure for each in calls)


def _compares_integers(test: Expr) -> bool:
    return isinstance(test, Op) and test.op in COMPARISONS and test.args[0].type.is_index


def _never_returns(block: Block) -> bool:
    """Whether the block always ends the program or throws."""
    match block[-1:]:
        case (Evaluate(Call(name)),) if name.removeprefix("std::") in _NO_RETURN:
            return not any(isinstance(each, Jump | Other) for each in statements(block))
    return False


def _as_ifs(switch: Switch) -> Block | None:
    chain: Block = ()
    labelled = []
    for index, case in enumerate(switch.cases):
        onward = tuple(each for later in switch.cases[index:] for each in later.body)
        if (body := without_jumps(onward, "break")) is None:
            return None
        if case.label is None:
            chain = body
        else:
            labelled.append((Op("==", (switch.value, case.label), INT), body))
    for test, body in reversed(labelled):
        chain = (If(test, body, chain, switch.span),)
    return chain


def jumps(statement: Statement, keyword: str) -> bool:
    """Whether the statement holds a jump of this kind that leaves it."""
    return keyword in ways_out(statement)


def without_jumps(
    block: Block, keyword: str, instead: Callable[[Jump], Block] = lambda _: ()
) -> Block | None:
    """The block with its jumps to the end replaced, if they all stand under plain `if`s."""
    for index, statement in enumerate(block):
        if not jumps(statement, keyword):
            continue
        if isinstance(statement, Jump):
            return block[:index] + instead(statement)
        if not isinstance(statement, If):
            return None
        arms = []
        for arm in (statement.then, statement.otherwise):
            joined = without_jumps(arm + block[index + 1 :], keyword, instead)
            if joined is None or len(statements(joined)) > _MOST_STATEMENTS:
                return None
            arms.append(joined)
        return (*block[:index], replace(statement, then=arms[0], otherwise=arms[1]))
    return block
