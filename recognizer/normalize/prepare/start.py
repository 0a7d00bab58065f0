"""The steps with which both forms of a loop begin."""

from recognizer.analysis.liveness import Liveness
from recognizer.ir.expressions import Variable
from recognizer.ir.statements import Block, LoopStmt, mentioned
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.prepare.jumps import structure
from recognizer.normalize.prepare.side_effects import separate_effects


def plain_statements(block: Block, inliner: Inliner) -> Block:
    """Assignments, branches and loops, as far as calls, side effects and jumps can be removed."""
    return structure(separate_effects(block, inliner))


def read_afterwards(loop: LoopStmt, block: Block, liveness: Liveness) -> frozenset[Variable]:
    """The block is the loop's plain statements, in which inlining may have brought up globals."""
    return liveness.after(loop) | {each for each in mentioned(block) if each.storage == "global"}
