"""The tests of a region's guard, which write nothing and evaluate nothing too early."""

from collections.abc import Callable, Iterable, Sequence

from recognizer.analysis.accesses import Access
from recognizer.analysis.ranges import entered, holds
from recognizer.analysis.traps import may_trap
from recognizer.ir.expressions import Expr
from recognizer.ir.nest import EMPTY, Condition
from recognizer.ir.printing import RELATION, print_c
from recognizer.ir.traversal import Rewriter
from recognizer.reasoner.facts import Facts
from recognizer.transform.codegen.replacement import Test
from recognizer.transform.legality.legal import Legal
from recognizer.transform.legality.tables import references

TOO_SMALL = "the work is too small"
ROWS_OVERLAP = "rows overlap"
NO_MEMORY = "memory is short"
UNSUITED = "its operands do not suit the routine"
OTHER_INSTANCE = "the template has other arguments"


def printed_tests(
    tests: Iterable[Expr], conditions: Iterable[Condition], respell: Rewriter = lambda test: test
) -> list[Test]:
    reasons = {each.test: each.otherwise for each in conditions}
    return [Test(print_c(respell(test), RELATION), reasons.get(test, EMPTY)) for test in tests]


def entry_tests(facts: Facts, conditions: Iterable[Condition]) -> list[Expr]:
    """The nest's own conditions come first: they say which of its loops the original has."""
    return [each.test for each in (*facts.nest.conditions, *entered(facts.nest.body), *conditions)]


def needed_tests(tests: list[Expr]) -> list[Expr]:
    """The tests less those that others imply. One that may trap keeps all that come before it."""
    kept: list[Expr] = []
    for test in tests:
        if not holds(test, kept):
            safe = 0 if not may_trap(test) else len(kept)
            safe = max([safe, *(at for at, each in enumerate(kept) if may_trap(each))])
            kept = [*kept[:safe], *(each for each in kept[safe:] if not holds(each, [test])), test]
    return kept


def overlap_tests(
    legal: Legal, spans: Callable[[Sequence[Access]], list[str]]
) -> tuple[list[Test], list[Test]]:
    """The tests on plain arrays, and those that need the rows of a table."""
    names = references(legal.tables)
    flat: list[Test] = []
    written_tables = (names[table.storage] for table in legal.tables if table.written)
    rows = [Test(f"recognize_rows_distinct({name})", ROWS_OVERLAP) for name in written_tables]

    def sides(accesses: Sequence[Access]) -> list[str]:
        storage = accesses[0].storage
        return [names[storage]] if storage in names else spans(accesses)

    for overlap in legal.overlaps:
        others = overlap.other
        written = (
            overlap.written
            if any(a.writes for a in others)
            else [access for access in overlap.written if access.writes]
        )
        why = " overlaps ".join(overlap.names)
        for one in sides(written):
            for other in sides(others):
                match [side in names.values() for side in (one, other)]:
                    case [False, False]:
                        flat.append(Test(f"recognize_apart({one}, {other})", why))
                    case [True, True]:
                        rows.append(Test(f"recognize_rows_apart({one}, {other})", why))
                    case [first_is_table, _]:
                        table, span = (one, other) if first_is_table else (other, one)
                        rows.append(Test(f"recognize_rows_avoid({table}, {span})", why))
    return flat, rows
