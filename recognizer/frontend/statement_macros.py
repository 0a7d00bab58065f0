"""A macro's loops have no text of their own, so the whole use of the macro is taken as one nest.

    #define STEP(y) do { calls++; for (i = 0; i < n; i++) y[i] *= 2; } while (0)

New code for `STEP(y);` then does all that its statements do, and the use is the original.
"""

from recognizer.ir.expressions import Literal
from recognizer.ir.statements import (
    Block,
    LoopStmt,
    Other,
    Span,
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
