"""Whether a pragma with an `if` clause can spare a parallel loop its second copy.

Where the clause is false, one thread runs the loop, but still as OpenMP's: the bounds are evaluated
once, private variables are copies, nothing may be thrown, and the body is a function of its own.
"""

import os
from collections.abc import Sequence

from recognizer.analysis.accesses import loads
from recognizer.analysis.ranges import holds
from recognizer.ir.expressions import Element, Expr, Literal, Op, Variable
from recognizer.ir.nest import Condition, Place, has_opaque, variable_of
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.statements import (
    Declare,
    Evaluate,
    blocks,
    mentioned,
    statements,
)
from recognizer.ir.summary import local_symbol
from recognizer.ir.traversal import (
    counters,
    fixed_value,
    known_value,
    substitute,
    substitution,
    variables,
)
from recognizer.normalize.arrays.fields import PACKED
from recognizer.transform.codegen.work import estimated_work
from recognizer.transform.legality.parallel_loops import Parallel, always_assigns
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.text_checks import reads_errno

_FEW_STARTS = 100
"""A false clause costs about 250 ns with libgomp, and the loop may lose its vectorization."""
_MUCH_WORK = 200_000
_SMALL_SIZE = 8
"""What a size is taken to be if it is not known."""


def is_cheap(parallel: Parallel, region: Region, lanes: int) -> bool:
    """Whether the clause is seldom false: the loop seldom runs, or has much work at small sizes."""
    span = region.loop.span
    starts = region.file.estimates.frequency(os.path.realpath(span.file), span.start).starts
    work = estimated_work(parallel.nest.body, lambda size: _least(size, region), _SMALL_SIZE)
    return work >= _MUCH_WORK * lanes or (starts.is_known and 0 < starts.value <= _FEW_STARTS)


def _least(size: Poly, region: Region) -> int | None:
    values: dict[Expr, Expr | Poly] = {}
    for each in variables(size):
        place = each.key > 0 and region.file.program.declared_at(each.key)
        value = region.file.estimates.least(local_symbol(each.name, *place)) if place else None
        if value is not None:
            values[each] = Poly.of(value)
    return known_value(substitute(size, values))


def is_exact(parallel: Parallel, region: Region) -> bool:
    """Whether one thread gives the original's result, whichever test of the guard has failed.

    The loop must not be empty, if `needs_trips`.
    """
    nest, loop = parallel.nest, parallel.loop
    may_be_misread = any(each.otherwise != PACKED for each in nest.conditions)
    if may_be_misread or nest.exit_values or parallel.tables or has_opaque(nest.body):
        return False
    assert loop.header is not None
    exposed = {a.place for each in parallel.overlaps for a in (*each.written, *each.other)}
    return (
        abs(loop.header.step) == 1
        and exposed.isdisjoint(loads(loop.trips, loop.header.start))
        and all(always_assigns(loop.body, each, ()) for each in parallel.lasts)
        and all(_is_always_filled(each, parallel) for each in parallel.private if each.type.rank)
        and not any(
            x.type.rank and variable_of(y) == x for x in parallel.reductions for y in exposed
        )
        and all(_reduces_exactly(*each, region) for each in parallel.reductions.items())
        and all(_starts_well(total, tests, region) for total, tests in parallel.starts.items())
        and not reads_errno(region)  # OpenMP's library may set it as it starts
        and not {"longjmp", "siglongjmp"} & region.file.project_identifiers  # from a handler
    )


def needs_trips(parallel: Parallel) -> bool:
    """Whether OpenMP must not see the loop when it is empty.

    Its count of `high - low` may overflow, its chunks would have no size, and a last value would
    be undefined.
    """
    header = parallel.loop.header
    counts_from_zero = header is not None and (header.start, header.step) == (ZERO, 1)
    return not counts_from_zero or parallel.is_uneven or bool(parallel.lasts)


def _is_always_filled(array: Variable, parallel: Parallel) -> bool:
    """If the loop that fills a private array is empty, the original reads what was there before."""
    uses = (a for a in parallel.memory.accesses if isinstance(a.place, Element))
    first = next((each for each in uses if variable_of(each.place) == array), None)
    if first is None or array in parallel.nest.private:
        return True
    filling = (loop for loop in first.loops if loop.counter in counters(first.offset))
    return all((fixed_value(loop.trips) or 0) > 0 for loop in filling)


def _reduces_exactly(total: Place, operator: str, region: Region) -> bool:
    """A thread's sum starts from zero. Unless the total does too, it may round otherwise."""
    if isinstance(total, Variable) and total.type.rank:
        return not total.lengths
    if total.type.kind == "integer" and (operator in ("max", "min") or not total.type.signed):
        return True
    return operator == "+" and total.type.kind != "complex" and _start(total, region) == 0


def _starts_well(total: Place, tests: Sequence[Condition], region: Region) -> bool:
    if not tests or (start := _start(total, region)) is None:
        return not tests
    at_start = substitution({total: Literal(start, total.type)})
    return all(holds(at_start(each.test), ()) for each in tests)


def _start(total: Place, region: Region) -> float | None:
    """The number that the statements before the loop give it."""
    body = region.function.body
    every = (body, *(block for each in statements(body) for block in blocks(each)))
    before = next((b[: b.index(region.loop)] for b in every if region.loop in b), ())
    for statement in reversed(before):
        match statement:
            case Evaluate(
                Op("=", (target, Literal(0 | 1 as n) | Op("cast", (Literal(0 | 1 as n),))))
            ) if target == total:
                return n
        if not isinstance(statement, Evaluate | Declare) or total in mentioned((statement,)):
            break
    return None
