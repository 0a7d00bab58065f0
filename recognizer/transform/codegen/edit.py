"""One region's new bytes, the support that they need, and what to tell the user."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from recognizer.base.options import Verdict
from recognizer.ir.expressions import Expr
from recognizer.ir.polynomial import Poly
from recognizer.ir.printed import Printed
from recognizer.transform.codegen.padding import PADDED
from recognizer.transform.codegen.replacement import Replacement
from recognizer.transform.legality.panels import Stream
from recognizer.transform.legality.region import Region
from recognizer.transform.support.templates import Unit

_HELPERS = {
    "RECOGNIZE_SPAN": Unit("guard", ""),
    "RECOGNIZE_BASE": Unit("base", ""),
    "RECOGNIZE_LENGTH": Unit("length", ""),
    "RECOGNIZE_SAME(": Unit("same", ""),
    "RECOGNIZE_SAME_KIND": Unit("same_kind", ""),
    "RECOGNIZE_ONE_OPERAND": Unit("one_operand", ""),
    "RECOGNIZE_NO_ASSERT": Unit("no_assert", ""),
    "RECOGNIZE_NO_ROWS": Unit("rows", ""),
    "recognize_rows_pack_part": Unit("row_parts", ""),
    "RECOGNIZE_ALL_": Unit("values", ""),
    "recognize_finite_tensor": Unit("finite_tensor", ""),
    "recognize_sizes_fit": Unit("sizes_fit", ""),
    "recognize_padded": PADDED,
    "recognize_in_range": Unit("magnitudes", ""),
    "recognize_tensor_bounds": Unit("tensor_magnitudes", ""),
    "recognize_rows_bounds": Unit("row_magnitudes", ""),
    "RECOGNIZE_ROWS_": Unit("row_values", ""),
}
"""The units that guards and operands call on, by how the names that each declares begin."""
Versions = Sequence[tuple[Region, Sequence[Replacement]]]


@dataclass(frozen=True)
class KernelText:
    name: str
    prototype: str
    host: str
    device: str


@dataclass(frozen=True)
class Hold:
    """How a region runs while a device holds data."""

    text: Callable[[], bytes]
    elements: tuple[Expr, ...]
    """One of each array that it gives to the device."""
    read: tuple[Expr | Poly, ...]
    """What the host evaluates for it."""


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    loop_start: int
    text: bytes
    units: frozenset[Unit]
    depth: int
    keeps_loops: bool
    """Whether most of the work is still in the nest's loops, around the calls or beside them."""
    verdict: Verdict
    streams: frozenset[Stream] = frozenset()
    """The matrices that it reads once, and in no panels."""
    kernels: tuple[KernelText, ...] = ()
    hold: Hold | None = None
    is_call: bool = False
    drops_original: bool = False
    """Whether the compiler no longer sees the user's loop."""
    instances: tuple[tuple[str, str], ...] = ()
    """In a template, the test of each instance that has new code, and that code."""
    versions: Versions = field(default=(), compare=False, repr=False)
    """What the text was made from, for each reading of the region."""
    printed: Sequence[Printed] = field(default=(), compare=False, repr=False)
    """The expressions that were printed on the way."""


def helpers_in(text: bytes) -> set[Unit]:
    return {unit for name, unit in _HELPERS.items() if name.encode() in text}


def instance_codes(written: Mapping[str, Sequence[Replacement]]) -> tuple[tuple[str, str], ...]:
    return tuple((test, repr(versions)) for test, versions in written.items() if test)
