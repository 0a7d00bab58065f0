"""From an address in a built program to its place in the source, through inlined calls."""

import io
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.elffile import ELFFile


class Place(NamedTuple):
    file: str
    line: int
    column: int


def places(module: bytes, addresses: Iterable[int]) -> dict[int, list[Place]]:
    """Innermost first. An address is left out if the module says nothing of it."""
    wanted, found = sorted(set(addresses)), dict[int, list[Place]]()
    try:
        reader: Any = ELFFile
        debugging = reader(io.BytesIO(module)).get_dwarf_info()
        for unit in debugging.iter_CUs():
            top = unit.get_top_DIE()
            if any(_within(wanted, *each) for each in _ranges(top)):
                found |= _in_unit(top, debugging.line_program_for_CU(unit), wanted)
    except (DWARFError, ELFError):
        pass
    return found


def _in_unit(top: Any, lines: Any, wanted: Sequence[int]) -> dict[int, list[Place]]:
    files = _files(top, lines.header)
    rows = [each.state for each in lines.get_entries() if each.state]
    found = {
        address: [Place(files[row.file], row.line, row.column)]
        for row, following in pairwise(rows)
        if not row.end_sequence
        for address in _within(wanted, row.address, following.address)
    }
    for call in _inlined(top, wanted):
        file, line, column = (_value(call, f"call_{name}") for name in Place._fields)
        for address in {a for each in _ranges(call) for a in _within(wanted, *each)} & found.keys():
            found[address].append(Place(files[file], line, column))
    return found


def _inlined(entry: Any, wanted: Sequence[int]) -> Iterator[Any]:
    """Inner calls come before those around them."""
    for child in entry.iter_children():
        ranges = _ranges(child)
        if not ranges or any(_within(wanted, *each) for each in ranges):
            yield from _inlined(child, wanted)
            if child.tag == "DW_TAG_inlined_subroutine":
                yield child


def _files(top: Any, header: Any) -> list[str]:
    """Before DWARF 5, which libraries may use, files and folders count from 1."""
    home, is_old = _value(top, "comp_dir") or b"", header.version < 5
    folders = [home] * is_old + list(header.include_directory)
    paths = (os.path.join(home, folders[each.dir_index], each.name) for each in header.file_entry)  # noqa: PTH118
    return [""] * is_old + [os.fsdecode(os.path.normpath(each)) for each in paths]


def _ranges(entry: Any) -> list[tuple[int, int]]:
    if "DW_AT_high_pc" in entry.attributes:
        low, high = _value(entry, "low_pc"), entry.attributes["DW_AT_high_pc"]
        return [(low, high.value + low * (not high.form.startswith("DW_FORM_addr")))]
    if "DW_AT_ranges" not in entry.attributes:
        return []
    found, base = [], _value(entry.cu.get_top_DIE(), "low_pc")
    lists = entry.dwarfinfo.range_lists()
    for each in lists.get_range_list_at_offset(_value(entry, "ranges"), entry.cu):
        if hasattr(each, "base_address"):
            base = each.base_address
        else:
            start = 0 if each.is_absolute else base
            found.append((start + each.begin_offset, start + each.end_offset))
    return found


def _value(entry: Any, name: str) -> Any:
    attribute = entry.attributes.get(f"DW_AT_{name}")
    return attribute.value if attribute else 0


def _within(addresses: Sequence[int], start: int, end: int) -> Sequence[int]:
    return addresses[bisect_left(addresses, start) : bisect_left(addresses, end)]
