"""A macro's loops have no text of their own, so the whole use of the macro is taken as one nest.

    #define STEP(y) do { calls++; for (i = 0; i < n; i++) y[i] *= 2; } while (0)

New code for `STEP(y);` then does all that its statements do, and the use is the original.
"""

from dataclasses import replace

from recognizer.ir.expressions import Literal
from recognizer.ir.statements import (
    Block,
    Evaluate,
    LoopStmt,
    Other,
    Span,
    Statement,
    map_blocks,
    outermost_loops,
    statements,
    ways_out,
)
from recognizer.ir.types import INT


def as_one_nest(block: Block, span: Span) -> Block:
    """The block is all that the span holds, and declares nothing for the statements after it."""
    has_jumps = any(map(ways_out, block)) or any(isinstance(s, Other) for s in statements(block))
    if has_jumps or all(each.separable for each in outermost_loops(block)):
        return block
    return (LoopStmt(block, Literal(0, INT), (), (), span, joined=True),)


def inseparable(block: Block, at_the_end: bool = True) -> Block:
    """Mark statements that share a macro with others, so that no edit replaces or copies them.

    If that macro is `at_the_end`, as in `if (c) TWO_STATEMENTS;`, their last parts share it too.
    """

    def marked(statement: Statement) -> Statement:
        def last_marked(inner: Block) -> Block:
            return tuple(marked(s) if s.span.end == statement.span.end else s for s in inner)

        match new := map_blocks(statement, last_marked) if at_the_end else statement:
            case LoopStmt():
                return replace(new, separable=False)
            case Evaluate():
                return replace(new, text=None)
        return new

    return tuple(map(marked, block))
