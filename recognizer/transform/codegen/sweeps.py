"""A guard's passes over subscripts and rows, as calls of the macros in runtime/scan.h."""

from collections.abc import Callable
from math import prod

from recognizer.ir.expressions import Element, Expr, Literal, Op, Variable, as_expr, as_poly
from recognizer.ir.integers import connected
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import print_address, print_c
from recognizer.ir.scans import Count, Scan, Step, Sweep, counts_in, tests_in
from recognizer.ir.traversal import counters, known_value, substitute, substitution, variables, walk
from recognizer.ir.types import INT, LONG
from recognizer.transform.codegen.work import UNKNOWN_TRIPS

USUAL_SIZE = 1000
"""The trips that are taken for a loop whose size is not known."""


def printed_scan(scan: Scan, is_shared: bool, on_host: bool) -> str:
    def seen(low: Poly, high: Poly) -> str:
        ends = ", ".join(print_c(each.atom or each) for each in dict.fromkeys((low, high)))
        return f"RECOGNIZE_SEE{'_ALL' * (low != high)}({ends})"

    type = INT if _is_of_ints(scan.sweep) else LONG
    arguments = f"{type.name}, {printed_sweep(scan.sweep, seen)}"
    if not on_host and (run := _only_run(scan.sweep)):
        return f"RECOGNIZE_KEPT_SCAN({scan.name}, {print_address(run[0])}, {run[1]}, {arguments})"
    if is_shared and _is_one_int(scan.sweep) and (run := _only_run(scan.sweep)):
        count = print_c(counts_in(scan.sweep.steps)[0].trips)
        return f"RECOGNIZE_SHARED_RANGE({scan.name}, {print_address(run[0])}, {count})"
    kind = "VECTOR_" if is_vectorized(scan.sweep) else "SHARED_"
    return f"RECOGNIZE_{kind * is_shared}SCAN({scan.name}, {arguments})"


def _is_of_ints(sweep: Sweep) -> bool:
    return all(each.atom and INT.holds(each.atom.type) for each in (sweep.low, sweep.high))


def is_vectorized(sweep: Sweep) -> bool:
    """Whether any processor can search it in lanes."""
    return _is_of_ints(sweep) and _only_run(sweep) is not None


def _is_one_int(sweep: Sweep) -> bool:
    load = sweep.low.atom if sweep.low == sweep.high else None
    return isinstance(load, Element) and load.type == INT and not load.type.enumerated


def _only_run(sweep: Sweep) -> tuple[Poly, int] | None:
    """If it rests on just one run of elements: their address, and how many more than its trips."""
    match sweep.steps:
        case (Count(counter, _),):
            loads = {each for each in walk(sweep.low, sweep.high) if isinstance(each, Element)}
            loads = {each for each in loads if counters(each)}
        case _:
            return None
    starts = [each.address - counter for each in loads]
    shifts = [(each - starts[0]).constant for each in starts]
    known = [each for each in shifts if each is not None]
    unloaded: dict[Expr, Expr] = {each: Literal(0, each.type) for each in loads}
    rest = walk(*(substitute(each, unloaded) for each in (sweep.low, sweep.high)))
    is_closed = all(isinstance(each, Literal | Op) for each in rest)
    if not loads or counters(*starts) or len(known) < len(shifts) or not is_closed:
        return None
    is_run = set(known) == {*range(min(known), max(known) + 1)}
    return (starts[0] + min(known), max(known) - min(known)) if is_run else None


def printed_sweep(sweep: Sweep, innermost: Callable[[Poly, Poly], str], *others: Sweep) -> str:
    """A counter, a count and a body. `innermost` makes a statement of each iteration's range.

    The `others` have the same steps, and share the pass.
    """
    loops = counts_in(sweep.steps)
    names: dict[Expr, Expr] = {
        each.counter: Variable(f"recognize_{'ijk'[at] if at < 3 else f'k{at}'}", LONG, 0)
        for at, each in enumerate(loops)
    }
    renamed = substitution(names)

    def nested(steps: tuple[Step, ...]) -> str:
        match steps:
            case (Count(counter, trips), *rest):
                count = print_c(substitute(trips, names))
                return f"RECOGNIZE_FOR({print_c(names[counter])}, {count}, {nested((*rest,))})"
            case ():
                ends = ((substitute(x, names) for x in (s.low, s.high)) for s in (sweep, *others))
                return "; ".join(innermost(*each) for each in ends)
        tests = _leading_tests(steps)
        test = print_c(renamed(connected("&&", tests)))
        return f"RECOGNIZE_IF({test}, {nested(steps[len(tests) :])})"

    before, trips = _leading_tests(sweep.steps), loops[0].trips
    if before:
        choices = connected("&&", before), as_expr(trips), Literal(0, LONG)
        trips = as_poly(Op("?:", choices, LONG))
    body = nested(sweep.steps[len(before) + 1 :])
    return f"{print_c(names[loops[0].counter])}, {print_c(trips)}, {body}"


def _leading_tests(steps: tuple[Step, ...]) -> list[Expr]:
    return tests_in(steps[: next((at for at, x in enumerate(steps) if isinstance(x, Count)), None)])


def estimated_cost(sweep: Sweep) -> int:
    """Its operations at the usual sizes, as `work.py` counts them."""
    loops = counts_in(sweep.steps)
    tests = tests_in(sweep.steps[sweep.steps.index(loops[-1]) :])
    parts = (each for each in set(walk(sweep.low, sweep.high, *tests)) if counters(each))
    return prod(map(_usual_trips, loops)) * max(sum(isinstance(x, Element | Op) for x in parts), 1)


def _usual_trips(loop: Count) -> int:
    if counters(loop.trips):
        return UNKNOWN_TRIPS
    takes_all_rows = any(each.key == 0 for each in variables(loop.trips))  # a scan has set it
    return known_value(loop.trips) or USUAL_SIZE * (UNKNOWN_TRIPS if takes_all_rows else 1)
