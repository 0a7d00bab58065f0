"""Row tables, such as `double **`: the rows and columns that a nest uses of each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from recognizer.analysis.accesses import ROW, Access, AccessSet, Storage, extent
from recognizer.analysis.dependence import Dependences
from recognizer.analysis.paths import Use
from recognizer.analysis.ranges import bounds_are_attained, highest, is_rectangular, lowest
from recognizer.analysis.traps import safeguards
from recognizer.base.reasons import Refused
from recognizer.ir.expressions import Expr, Variable, as_poly
from recognizer.ir.integers import at_least, hull
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import describe_array, print_address
from recognizer.ir.scans import Sweep, counts_in, tests_in
from recognizer.ir.traversal import counters, substitute
from recognizer.ir.types import LONG
from recognizer.transform.legality.overlap import require_evaluable
from recognizer.transform.legality.refusals import unbounded

ROW_COUNTER = Variable("recognize_row", LONG, 0)


@dataclass(frozen=True)
class Table:
    variable: str
    """The name of its `recognize_rows` in the new code."""
    storage: Storage
    rows: Poly
    first_column: Poly
    width: Poly
    written: bool
    is_whole: bool
    """Whether every row is sure to have the full width."""
    listing: Sweep | None = None
    """The rows, where tests or several loops pick them. Then `rows` is only the most of them."""
    provided: tuple[Expr, ...] = ()
    """What the listing and the columns rest on."""

    def row(self) -> str:
        """The address of the first element that is used in the row `ROW_COUNTER`."""
        start = substitute(as_poly(self.storage.base), {ROW: ROW_COUNTER})
        return print_address(start + self.first_column)


def tables_of(storages: Iterable[Storage], memory: AccessSet) -> tuple[Table, ...]:
    """One for each of these storages that is a row table."""
    named = _named(storages).items()
    return tuple(_table(memory.by_storage[each], memory, name) for each, name in named)


def listed_tables(
    storages: Iterable[Storage], dependences: Dependences, uses: Sequence[Use]
) -> Iterator[Table]:
    """The same for a parallel loop. Its guard can do without a list of rows that are only read."""
    memory = dependences.memory
    for storage, name in _named(storages).items():
        accesses = memory.by_storage[storage]
        with suppress(Refused):
            if not storage.is_nested:
                yield _table(accesses, memory, name)
                continue
        if storage in memory.written:
            places = {each.place for each in accesses}
            yield _swept_table(
                accesses[0], [x for x in uses if x.place in places], dependences, name
            )


def _swept_table(access: Access, uses: Sequence[Use], dependences: Dependences, name: str) -> Table:
    """The rows of the access that is under the fewest tests must include those of the others."""
    found = [dependences.bounds.rows(use) for use in uses]
    swept = [(use, rows) for use, own in zip(uses, found, strict=True) for rows in own or ()]
    if (
        access.storage.is_hull
        or not all(found)
        or not all(counters(x.place.address.base or ZERO) for x in uses)
    ):
        raise unbounded(access)
    listing = min((rows.sweep for _, rows in swept), key=lambda each: len(each.steps))
    base, tests = listing.low.base, tests_in(listing.steps)
    ends = [
        bound(end - (end.base or 0), use.loops)
        for use, rows in swept
        for bound, end in ((lowest, rows.sweep.low), (highest, rows.sweep.high))
    ]
    provided = tuple(dict.fromkeys(test for _, rows in swept for test in rows.provided))
    known = list(filter(None, ends))
    if (
        base is None
        or counters(base) != {each.counter for each in counts_in(listing.steps)}
        or (tests and not all(set(listing.steps) <= set(rows.sweep.steps) for _, rows in swept))
        or len(known) < len(ends)
        or safeguards([*known, *provided, access.storage.rows or ZERO], dependences.memory.body)
        != []
    ):
        raise unbounded(access)
    first, last = hull("min", known[::2]), hull("max", known[1::2])
    listing = replace(listing, low=first + base, high=last + base)
    rows = access.storage.rows or ZERO
    return Table(
        name, access.storage, rows, first, last - first + 1, True, False, listing, provided
    )


def _named(storages: Iterable[Storage]) -> dict[Storage, str]:
    tabled = dict.fromkeys(each for each in storages if each.rows is not None)
    names = ["_".join(re.findall("[A-Za-z0-9]+", describe_array(each.base))[:2]) for each in tabled]
    if len(set(names)) < len(names):
        names = [str(number) for number in range(1, len(names) + 1)]
    return {each: f"recognize_table_{name}" for each, name in zip(tabled, names, strict=True)}


def references(tables: Iterable[Table]) -> dict[Storage, str]:
    """How the guard passes each to a function."""
    return {table.storage: f"&{table.variable}" for table in tables}


def _table(accesses: Sequence[Access], memory: AccessSet, variable: str) -> Table:
    storage = accesses[0].storage
    assert storage.rows is not None
    fixed = {
        each: each.row for each in accesses if each.row is not None and not counters(each.base)
    }
    for access in accesses:
        if memory.strides(access) is None or not (ends := extent({access: access.offset})):
            raise unbounded(access)
        # A hull's ends are tested below, and a fixed row must be among the others.
        row = () if storage.is_hull or access in fixed else (Poly.of(access.base),)
        require_evaluable(access, memory, *row, *ends)
    columns = extent({access: access.offset for access in accesses})
    is_whole = all(each.loops == each.context for each in accesses)
    is_ragged = storage.is_hull or not all(is_rectangular(each.loops) for each in accesses)
    if columns is None or (is_ragged and not _ends_are_used(accesses, storage.rows)):
        raise unbounded(accesses[0])
    written = any(access.writes for access in accesses)
    table = Table(variable, storage, storage.rows, *columns, written, is_whole and not is_ragged)
    is_listed = (at_least(x) for row in fixed.values() for x in (row, storage.rows - row - 1))
    return replace(table, provided=tuple(dict.fromkeys(is_listed)))


def _ends_are_used(accesses: Sequence[Access], count: Poly) -> bool:
    """Whether the original reads the first and the last entry of the table, as the guard will."""
    certain = [a for a in accesses if a.loops == a.context and bounds_are_attained(a.loops)]
    rows = [(a.row or ZERO, a.loops) for a in certain]
    return any(lowest(*row) == ZERO for row in rows) and any(
        highest(*row) == count - 1 for row in rows
    )
