"""The tests of a region's guard, which write nothing and evaluate nothing too early."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from recognizer.analysis.accesses import Access
from recognizer.analysis.ranges import entered, holds
from recognizer.analysis.simplify import simplified_test
from recognizer.analysis.traps import may_trap
from recognizer.base.reasons import Refused
from recognizer.ir.dispatch import LOOKUPS, has_indirect_call
from recognizer.ir.expressions import Expr, Index, Literal, Op
from recognizer.ir.nest import EMPTY, Condition
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import RELATION, print_c
from recognizer.ir.traversal import Rewriter
from recognizer.ir.types import INT
from recognizer.reasoner.facts import Facts
from recognizer.transform.codegen.replacement import Test
from recognizer.transform.legality.legal import Legal
from recognizer.transform.legality.tables import references

TOO_SMALL = "the work is too small"
ROWS_OVERLAP = "rows overlap"
NO_MEMORY = "memory is short"
UNSUITED = "its operands do not suit the routine"
OTHER_INSTANCE = "the template has other arguments"
_MOST_CHARACTERS = 3000
"""In the tests of one kind. Nobody would review more."""
_MOST_OTHERS = 4
"""The spans that one call tests against a first."""


def printed_tests(
    tests: Sequence[Expr], conditions: Iterable[Condition], respell: Rewriter = lambda test: test
) -> list[Test]:
    """Each is simplified with those before it."""
    reasons = {each.test: each.otherwise for each in conditions}
    return _of_readable_length(
        Test(print_c(respell(_unwidened(short)), RELATION), reasons.get(test, EMPTY))
        for at, test in enumerate(tests)
        if (short := simplified_test(test, tests[:at]))
    )


def _unwidened(test: Expr) -> Expr:
    """An `unsigned` or a container's size needs no cast to be compared with a positive `int`."""
    match test:
        case Op(">" | "<=" as op, (Index(Poly(atom=atom)), Literal(int(limit)))) if atom:
            is_size = isinstance(atom, Op) and atom.op == "size"
            if (is_size or atom.type.bits == INT.bits) and 0 <= limit <= INT.limits[1]:
                return Op(op, (atom, Literal(limit, INT)), INT)
    return test


def _of_readable_length(tests: Iterable[Test]) -> list[Test]:
    found = list(tests)
    if (length := sum(len(each.text) for each in found)) > _MOST_CHARACTERS:
        raise Refused("too-complex", f"its run-time tests would take {length:,} characters")
    return found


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


def with_size_test(tests: list[Test], pays: str, evaluated: Iterable[Expr | Poly]) -> list[Test]:
    """It comes last, but a small loop does not pay for looking up what an indirect call reaches.

    That cannot wait if the call is among what the tests and the size have `evaluated`.
    """
    late = [each for each in tests if any(name in each.text for name in LOOKUPS)]
    late = [] if late and has_indirect_call(*evaluated) else late
    return [*(each for each in tests if each not in late), Test(pays, TOO_SMALL), *late]


def overlap_tests(
    legal: Legal, spans: Callable[[Sequence[Access]], list[str]]
) -> tuple[list[Test], list[Test]]:
    """The tests on plain arrays, and those that need the rows of a table."""
    names = references(legal.tables)
    pairs: dict[tuple[str, str], tuple[str, str]] = {}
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
                        pairs[one, other] = overlap.names
                    case [True, True]:
                        rows.append(Test(f"recognize_rows_apart({one}, {other})", why))
                    case [first_is_table, _]:
                        table, span = (one, other) if first_is_table else (other, one)
                        rows.append(Test(f"recognize_rows_avoid({table}, {span})", why))
    return _of_readable_length(_grouped(pairs)), rows


def _grouped(pairs: dict[tuple[str, str], tuple[str, str]]) -> Iterator[Test]:
    """One call for several pairs that share a span. The one that saves most text goes first."""
    left = list(pairs)
    while left:
        uses = Counter(span for pair in left for span in pair)
        shared = max(uses, key=lambda span: (uses[span] - 1) * len(span))
        group = [pair for pair in left if shared in pair][:_MOST_OTHERS]
        left = [pair for pair in left if pair not in group]
        parts = tuple(
            Test(f"recognize_apart({', '.join(pair)})", " overlaps ".join(pairs[pair]))
            for pair in group
        )
        others = ", ".join(pair[pair[0] == shared] for pair in group)
        text = f"recognize_apart{len(group)}({shared}, {others})"
        yield Test(text, parts[0].otherwise, parts=parts) if parts[1:] else parts[0]
