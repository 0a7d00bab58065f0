"""Row tables, such as `double **`: the rows and columns that a nest uses of each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from recognizer.analysis.accesses import ROW, Access, AccessSet, Storage, extent
from recognizer.analysis.ranges import bounds_are_attained, highest, is_rectangular, lowest
from recognizer.ir.expressions import Variable, as_poly
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import describe_array, print_address
from recognizer.ir.traversal import substitute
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

    def row(self) -> str:
        """The address of the first element that is used in the row `ROW_COUNTER`."""
        start = substitute(as_poly(self.storage.base), {ROW: ROW_COUNTER})
        return print_address(start + self.first_column)


def tables_of(storages: Iterable[Storage], memory: AccessSet) -> tuple[Table, ...]:
    """One for each of these storages that is a row table."""
    tabled = dict.fromkeys(each for each in storages if each.rows is not None)
    names = ["_".join(re.findall("[A-Za-z0-9]+", describe_array(each.base))[:2]) for each in tabled]
    if len(set(names)) < len(names):
        names = [str(number) for number in range(1, len(names) + 1)]
    return tuple(
        _table(memory.by_storage[each], memory, f"recognize_table_{name}")
        for each, name in zip(tabled, names, strict=True)
    )


def references(tables: Iterable[Table]) -> dict[Storage, str]:
    """How the guard passes each to a function."""
    return {table.storage: f"&{table.variable}" for table in tables}


def _table(accesses: Sequence[Access], memory: AccessSet, variable: str) -> Table:
    storage = accesses[0].storage
    assert storage.rows is not None
    for access in accesses:
        if memory.strides(access) is None or not (ends := extent({access: access.offset})):
            raise unbounded(access)
        require_evaluable(access, memory, Poly.of(access.base), *ends)
    columns = extent({access: access.offset for access in accesses})
    is_whole = all(each.loops == each.context for each in accesses)
    is_ragged = storage.is_hull or not all(is_rectangular(each.loops) for each in accesses)
    if columns is None or (is_ragged and not _ends_are_used(accesses, storage.rows)):
        raise unbounded(accesses[0])
    written = any(access.writes for access in accesses)
    return Table(variable, storage, storage.rows, *columns, written, is_whole and not is_ragged)


def _ends_are_used(accesses: Sequence[Access], count: Poly) -> bool:
    """Whether the original reads the first and the last entry of the table, as the guard will."""
    certain = [a for a in accesses if a.loops == a.context and bounds_are_attained(a.loops)]
    rows = [(a.row or ZERO, a.loops) for a in certain]
    return any(lowest(*row) == ZERO for row in rows) and any(
        highest(*row) == count - 1 for row in rows
    )
