"""Row tables, such as `double **`: what is needed to test their rows and to pack them."""

from collections.abc import Sequence
from dataclasses import dataclass

from recognizer.analysis.accesses import ROW, Access, Memory, Storage
from recognizer.analysis.ranges import highest, lowest
from recognizer.ir.expressions import Variable, as_poly
from recognizer.ir.integers import hull
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.spelling import PRODUCT, spell, spell_address
from recognizer.ir.traversal import substitute
from recognizer.ir.types import LONG
from recognizer.transform.overlap import require_evaluable, unbounded

ROW_COUNTER = Variable("recognize_row", LONG, 0)


@dataclass(frozen=True)
class Table:
    variable: str
    storage: Storage
    rows: Poly
    first_column: Poly
    width: Poly
    written: bool

    def row(self, index: Poly | Variable = ROW_COUNTER) -> str:
        """The address of the first element that is used in a row."""
        return spell_address(
            substitute(as_poly(self.storage.base), {ROW: index}) + self.first_column
        )

    def packed(self, element: str, column: Poly) -> str:
        """Where a routine finds a column of the first row, in place or in the copy."""
        skipped = column - self.first_column
        start = f"({element} *){self.variable}.recognize_data"
        return start if skipped == ZERO else f"{start} + {spell(skipped, PRODUCT)}"

    @property
    def packed_stride(self) -> str:
        return f"{self.variable}.recognize_stride"

    def values(self) -> dict[str, str]:
        """What the template needs."""
        return {
            "variable": self.variable,
            "rows": spell(self.rows),
            "width": spell(self.width),
            "row": self.row(),
            "first_row": self.row(ZERO),
        }


def table_of(accesses: Sequence[Access], memory: Memory, number: int) -> Table:
    storage = accesses[0].storage
    assert storage.rows is not None
    lows, highs = [], []
    for access in accesses:
        low, high = lowest(access.offset, access.loops), highest(access.offset, access.loops)
        if memory.strides(access) is None or low is None or high is None:
            raise unbounded(access)
        require_evaluable(access, memory, Poly.of(access.base), low, high)
        lows.append(low)
        highs.append(high)
    first, last = hull("min", lows), hull("max", highs)
    written = any(access.writes for access in accesses)
    return Table(f"recognize_rows{number}", storage, storage.rows, first, last - first + 1, written)
