"""The form from which parallel loops are made: only loops and addresses are normalized.

Temporaries, accumulators and integer arithmetic on data stay as the user wrote them. An inner loop
may be uncounted or have a `break`, and a function of numbers alone may stay a call.
"""

from dataclasses import replace

from recognizer.analysis.liveness import Liveness
from recognizer.ir.nest import Nest
from recognizer.ir.program import Program
from recognizer.ir.statements import (
    Function,
    LoopStmt,
)
from recognizer.normalize.pipeline import AS_WRITTEN, Trace, run
from recognizer.normalize.prepare.inline import Inliner
from recognizer.normalize.purity import Purity


class AsWritten:
    """Takes a program that has not been through `prepare`, so its variables are the source's."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.purity = Purity(program)
        self.pure_function = self.purity.pure_function

    def nest(
        self,
        loop: LoopStmt,
        function: Function,
        liveness: Liveness,
        trace: Trace | None = None,
        is_vouched: bool = False,
    ) -> Nest:
        """The user vouches for whatever an indirect call reaches, so that needs no test."""
        targets = (lambda call, caller: ()) if is_vouched else self.purity.pure_targets
        inliner = Inliner(
            function, self._program.definition, True, self.purity.stays_a_call, targets
        )
        nest = run(AS_WRITTEN, loop, function, liveness, [inliner], trace)[0]
        return replace(nest, is_vouched=is_vouched)
