"""A loop whose iterations depend on one of them, the pivot. Threads take it in three stretches.

for (first = 0; first < n; first = end) {
    end = the pivot, then the one after it, and then n;
    for (i = first; i < end; i++) ...    in parallel
}
"""

from dataclasses import replace

from recognizer.base.reasons import UNLIKELY, Refused
from recognizer.ir.expressions import Op, as_expr
from recognizer.ir.integers import at_least, extreme
from recognizer.ir.nest import (
    Portion,
)
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.printing import SUM, print_c
from recognizer.ir.types import INT, LONG
from recognizer.transform.codegen.rearranged import Rearranged, Surroundings, varies_in_length
from recognizer.transform.codegen.tree import Block, Code, Repeat
from recognizer.transform.legality.schemes import Pivoted


def around_pivot(scheme: Pivoted, around: Surroundings) -> Rearranged:
    loop, pivot = around.parallel.loop, scheme.pivot
    first, end = around.size("first"), around.size("end")
    shared = around.loop(replace(loop, portion=Portion(Poly.of(first), Poly.of(end), ONE)))
    is_pivot = Op("==", (first, as_expr(pivot)), INT)
    later = Op("?:", (is_pivot, as_expr(Poly.of(first) + 1), as_expr(loop.trips)), LONG)
    before = as_expr(extreme("min", pivot, loop.trips))
    next_end = Op("?:", (at_least(pivot - first, 1), before, later), LONG)
    head = f"for (; {first.name} < {print_c(loop.trips, SUM)}; {first.name} = {end.name})"

    def repeated(code: Code) -> Code:
        return [Repeat(head, [f"{end.name} = {print_c(next_end)};", Block(code)])]

    if around.is_on_host:
        # Rows that a test skips cost less than dealing them out anew in each step.
        return Rearranged(replace(shared, is_uneven=varies_in_length(loop)), repeated)
    if around.must_pay:
        raise Refused(UNLIKELY, "each step would move the whole array to the device and back")
    # What a stretch does not write must come back as it was.
    kept = (replace(use, writes=False) for use in shared.uses if use.writes and not use.tests)
    shared = replace(shared, uses=(*shared.uses, *kept))
    return Rearranged(shared, repeated, around.code((shared.loop,)))
