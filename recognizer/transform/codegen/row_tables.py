"""The code that lists the rows of a row table, and packs them for a routine (runtime/rows.h)."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from recognizer.analysis.accesses import NEXT_ROW, Storage
from recognizer.ir.expressions import Variable
from recognizer.ir.nest import Loop
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.printing import PRODUCT, in_double, print_address, print_c
from recognizer.ir.traversal import Rewriter, map_poly, substitute
from recognizer.ir.types import LONG
from recognizer.transform.codegen.guards import NO_MEMORY, TOO_SMALL
from recognizer.transform.codegen.replacement import Test
from recognizer.transform.codegen.sweeps import printed_sweep
from recognizer.transform.codegen.tree import Code, Declaration, Statement
from recognizer.transform.legality.calls import LegalCalls
from recognizer.transform.legality.legal import Legal
from recognizer.transform.legality.refusals import unbounded
from recognizer.transform.legality.steps import Operand, Step, most_trips
from recognizer.transform.legality.tables import ROW_COUNTER, Table


def table_declarations(legal: Legal) -> list[Statement]:
    """Each table frees its memory when its block is left, in whatever way."""
    return [Declaration(f"RECOGNIZE_TABLE({table.variable});") for table in legal.tables]


def opening_tests(tables: Iterable[Table]) -> list[Test]:
    """They list the rows' addresses, so they stand after the cheap tests."""
    return [Test(_opening(each), NO_MEMORY, is_call=True) for each in tables]


def _opening(table: Table) -> str:
    shape = f"{table.variable}, {print_c(table.rows)}, {print_c(table.width)}"
    if table.listing is None:
        return f"RECOGNIZE_OPEN({shape}, {table.row()})"
    rows = printed_sweep(table.listing, lambda first, _: f"RECOGNIZE_ROW({print_address(first)})")
    return f"RECOGNIZE_OPEN_SOME({shape}, {rows})"


def packing_tests(legal: LegalCalls, row_tests: list[Test]) -> list[Test]:
    """All of the guard that concerns the tables, around the tests that read their rows."""
    if not legal.tables:
        return row_tests
    work = in_double(*most_trips(max((step.loops for step in legal.steps), key=len)))
    tests = [Test(f"recognize_worthwhile({work})", TOO_SMALL), *opening_tests(legal.tables)]
    packed = {o.access.storage for step in legal.steps for o in step.operands if o.is_table}
    names = [f"&{table.variable}" for table in legal.tables if table.storage in packed]
    reserve = f"recognize_rows_reserve_all({work}, {len(names)}, {', '.join(names)})"
    return [*tests, *row_tests, *[Test(reserve, "rows are not worth packing")] * bool(names)]


def listed(step: Step, rename: Rewriter) -> dict[str, str]:
    """The operands and the sizes as a wrapper for row tables takes them. It casts the sizes."""
    loops = {name: each for name, each in step.arguments.items() if isinstance(each, Loop)}
    sizes = {name: map_poly(each.trips, rename).atom for name, each in loops.items()}
    bare = {name: print_c(size) for name, size in sizes.items() if size}
    return bare | {name: _lines(each, rename) for name, each in step.named_operands.items()}


def _lines(operand: Operand, rename: Rewriter) -> str:
    """A vector is one column."""
    down, across, *_ = (*operand.strides, ZERO)
    macro, step = ("COLUMNS", across) if down == ONE and across != ONE else ("ROWS", down)
    line = replace(operand, origin=operand.origin + step * ROW_COUNTER).first
    return f"RECOGNIZE_{macro}({print_address(map_poly(line, rename))})"


def packed_address(table: Table, element: str, position: Poly) -> str:
    """Where a routine finds an element, in place or in the copy."""
    skipped = packed_distance(table, position - table.first_column)
    start = f"({element} *){table.variable}.recognize_data"
    return start if skipped == ZERO else f"{start} + {print_c(skipped, PRODUCT)}"


def packed_distance(table: Table, distance: Poly) -> Poly:
    stride = Variable(f"{table.variable}.recognize_stride", LONG, 0)
    return substitute(distance, {NEXT_ROW: stride})


def with_packing(
    call: Statement,
    step: Step,
    values: Mapping[str, Any],
    tables: Mapping[Storage, Table],
    rename: Rewriter,
) -> Code:
    """The call, between statements that fill the copies of its tables and write them back."""
    before, after = dict[str, None](), list[str]()
    for name, operand in step.arguments.items():
        if isinstance(operand, Operand) and operand.is_table:
            table = tables[operand.access.storage]
            is_part = not (table.is_whole and operand.loops)
            part = _part(operand, values[name], rename) if is_part else ""
            ending = f"{'_part' * is_part}(&{table.variable}{part});"
            if is_part or not _is_overwritten(table, step, operand):
                before[f"recognize_rows_pack{ending}"] = None
            after += [f"recognize_rows_unpack{ending}"] * operand.writes
    return [*before, call, *after]


def _part(operand: Operand, printed: Mapping[str, Any], rename: Rewriter) -> str:
    """The further arguments that select an operand's elements, where other ones may not exist."""
    sides = zip(operand.sizes, printed["strides"], operand.strides, strict=True)
    shape = [f"{print_c(map_poly(n, rename))}, {text}" for n, text, step in sides if step != ZERO]
    if len(shape) > 2:
        raise unbounded(operand.access)
    shape += ["1, 0"] * (2 - len(shape))
    return f", RECOGNIZE_PACK_{operand.part.upper()}, {printed['address']}, {', '.join(shape)}"


def _is_overwritten(table: Table, step: Step, operand: Operand) -> bool:
    """Whether the step sets every element of the copy without reading it."""
    is_dense = any(
        size == table.width and stride.constant in (1, -1)
        for size, stride in zip(operand.sizes, operand.strides, strict=True)
    )
    return is_dense and operand.writes and step.arguments.get("overwrite") is True
