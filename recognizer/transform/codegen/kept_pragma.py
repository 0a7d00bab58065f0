"""Deep residual loops keep the nest's `omp parallel for`, and so its threads.

They run a part of each iteration, so the iterations are as independent as they were.
"""

from collections.abc import Iterable

from recognizer.frontend.pragmas import pragma_of
from recognizer.ir.nest import Body, Loop, Node, assignments, loops_of
from recognizer.transform.codegen.tree import Code, Directive, Repeat, Statement, uncommented
from recognizer.transform.legality.calls import LegalCalls
from recognizer.transform.legality.region import Region

_KNOWN = {"omp", "parallel", "for", "collapse", "schedule", "private", "shared"}
_LEAST_DEPTH = 3


def with_kept_pragma(
    code: Code, part: Body, legal: LegalCalls, region: Region, declared: Iterable[str]
) -> Code:
    """`code` is the part's. The variables that are `declared` for it become private."""
    pragmas = [pragma_of(each) for each in region.attached if each.keyword == "pragma"]
    if len(pragmas) != 1 or not pragmas[0].is_a("omp parallel for") or legal.panels:
        return code
    (pragma,), (outermost, *others) = pragmas, legal.nest.body
    depth = max((len(loops_of(around)) for _, around in assignments(part)), default=0)
    is_plain = set(pragma.words) <= _KNOWN and len(code) == len(part) == 1 and not others
    if not is_plain or depth < _LEAST_DEPTH or legal.nest.padding:
        return code
    if not (kept := _kept_loops(code[0], part[0], outermost, region.bound_loops)):
        return code
    own = (name for tokens in pragma.arguments("private") for name in tokens if name != ",")
    clauses = [f"collapse({kept})"] * (kept > 1)
    clauses += (f"schedule({' '.join(each)})" for each in pragma.arguments("schedule"))
    clauses += [f"private({', '.join(names)})"] if (names := sorted({*own, *declared})) else []
    line = " ".join(["#pragma omp parallel for", *clauses])
    lines = (
        line if each.keyword == "pragma" else f"#{each.keyword} {each.argument}"
        for each in region.attached
    )
    return [*(Directive(each.rstrip()) for each in lines), *code]


def _kept_loops(printed: Statement, loop: Node, original: Node, most: int) -> int:
    """How many of the pragma's loops are still perfectly nested, under their own headers."""
    printed = uncommented(printed)
    if not (most and isinstance(printed, Repeat) and isinstance(loop, Loop) and loop.header):
        return 0
    if not isinstance(original, Loop) or original.counter != loop.counter:
        return 0
    if len(printed.body) != 1 or len(original.body) != 1:
        return 1
    return 1 + _kept_loops(printed.body[0], loop.body[0], original.body[0], most - 1)
