"""Row tables, such as `double **`: what is needed to test their rows and to pack them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recognizer.analysis.accesses import NEXT_ROW, ROW, Access, AccessSet, Storage, extent
from recognizer.analysis.ranges import bounds_are_attained, highest, is_rectangular, lowest
from recognizer.ir.expressions import Variable, as_poly
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import PRODUCT, print_address, print_c
from recognizer.ir.traversal import Rewriter, map_poly, substitute
from recognizer.ir.types import LONG
from recognizer.transform.legality.overlap import require_evaluable
from recognizer.transform.legality.refusals import unbounded
from recognizer.transform.legality.steps import Operand, Step

ROW_COUNTER = Variable("recognize_row", LONG, 0)


@dataclass(frozen=True)
class Table:
    variable: str
    storage: Storage
    rows: Poly
    first_column: Poly
    width: Poly
    written: bool
    is_whole: bool
    """Whether every row is sure to have the full width."""

    def row(self, index: Poly | Variable = ROW_COUNTER) -> str:
        """The address of the first element that is used in a row."""
        return print_address(
            substitute(as_poly(self.storage.base), {ROW: index}) + self.first_column
        )

    def packed(self, element: str, position: Poly) -> str:
        """Where a routine finds an element, in place or in the copy."""
        skipped = self.in_copy(position - self.first_column)
        start = f"({element} *){self.variable}.recognize_data"
        return start if skipped == ZERO else f"{start} + {print_c(skipped, PRODUCT)}"

    def in_copy(self, distance: Poly) -> Poly:
        stride = Variable(f"{self.variable}.recognize_stride", LONG, 0)
        return substitute(distance, {NEXT_ROW: stride})

    def copies(
        self, step: Step, operand: Operand, spelled: Mapping[str, Any], rename: Rewriter
    ) -> tuple[list[str], list[str]]:
        """The statements that fill the copy for an operand, and those that write it back."""
        name, part = f"&{self.variable}", ""
        if not self.is_whole or not operand.loops:
            shape = [
                f"{print_c(map_poly(size, rename))}, {stride}"
                for size, stride, moves in zip(
                    operand.sizes, spelled["strides"], operand.strides, strict=True
                )
                if moves != ZERO
            ]
            if len(shape) > 2:
                raise unbounded(operand.access)
            shape += ["1, 0"] * (2 - len(shape))
            kind = f"RECOGNIZE_PACK_{operand.part.upper()}"
            name, part = ", ".join([name, f"{kind}, {spelled['address']}", *shape]), "_part"
        pack, unpack = (f"recognize_rows_{way}{part}({name});" for way in ("pack", "unpack"))
        needed = [] if not part and self._is_filled(step, operand) else [pack]
        return needed, [unpack] if operand.writes else []

    def _is_filled(self, step: Step, operand: Operand) -> bool:
        """Whether a step overwrites every element of the copy."""
        dense = any(
            size == self.width and stride.constant in (1, -1)
            for size, stride in zip(operand.sizes, operand.strides, strict=True)
        )
        return dense and operand.writes and step.arguments.get("overwrite") is True

    def values(self) -> dict[str, str]:
        """What the template needs."""
        return {
            "variable": self.variable,
            "rows": print_c(self.rows),
            "width": print_c(self.width),
            "row": self.row(),
            "first_row": self.row(ZERO),
        }


def tables_of(storages: Iterable[Storage], memory: AccessSet) -> tuple[Table, ...]:
    """For those of them that are reached through a table."""
    tabled = dict.fromkeys(each for each in storages if each.rows is not None)
    return tuple(_table(memory.by_storage[each], memory, i) for i, each in enumerate(tabled, 1))


def references(tables: Iterable[Table]) -> dict[Storage, str]:
    """How the guard passes each to a function."""
    return {table.storage: f"&{table.variable}" for table in tables}


def _table(accesses: Sequence[Access], memory: AccessSet, number: int) -> Table:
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
    return Table(
        f"recognize_rows{number}",
        storage,
        storage.rows,
        *columns,
        written,
        is_whole and not is_ragged,
    )


def _ends_are_used(accesses: Sequence[Access], count: Poly) -> bool:
    """Whether the original reads the first and the last entry of the table, as the guard will."""
    certain = [a for a in accesses if a.loops == a.context and bounds_are_attained(a.loops)]
    rows = [(a.row or ZERO, a.loops) for a in certain]
    return any(lowest(*row) == ZERO for row in rows) and any(
        highest(*row) == count - 1 for row in rows
    )
