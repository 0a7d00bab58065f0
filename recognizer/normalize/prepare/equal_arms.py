"""A test goes if its arms are the same, as when a helper picks aligned or unaligned loads."""

from dataclasses import replace

from recognizer.analysis.liveness import Live
from recognizer.ir.expressions import Expr
from recognizer.ir.statements import (
    Block,
    Declare,
    Function,
    If,
    LoopStmt,
    map_blocks,
    map_expressions,
    statements,
)
from recognizer.ir.traversal import any_effect, substitution
from recognizer.normalize.prepare.inline import Inliner


def merge_equal_arms(
    block: Block, loop: LoopStmt, function: Function, live: Live, inliner: Inliner
) -> Block:
    """Statements are equal only at one place in the source, so this concerns inlined ones."""
    return _merged(block) if inliner.has_inlined_a_loop else block


def _merged(block: Block) -> Block:
    result: Block = ()
    for statement in block:
        match statement := map_blocks(statement, _merged):
            case If(test, then, otherwise) if not any_effect(test) and _are_equal(then, otherwise):
                result += then
            case _:
                result += (statement,)
    return result


def _are_equal(one: Block, other: Block) -> bool:
    return len(one) == len(other) and _numbered(one) == _numbered(other)


def _numbered(block: Block) -> Block:
    """With its own variables known only by the order of their declarations."""
    own = (each.variable for each in statements(block) if isinstance(each, Declare))
    names: dict[Expr, Expr] = {v: replace(v, name="", key=n) for n, v in enumerate(own)}
    return map_expressions(block, substitution(names))
