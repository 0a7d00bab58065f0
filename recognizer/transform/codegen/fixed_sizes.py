"""A proved call whose sizes no build can change: the library's own call, or a short wrapper."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

from recognizer.ir.expressions import Extent
from recognizer.ir.polynomial import Poly
from recognizer.ir.printing import POSTFIX, print_c
from recognizer.ir.traversal import fixed_value
from recognizer.transform.legality.calls import LegalCalls
from recognizer.transform.legality.layouts import is_plain
from recognizer.transform.legality.lone_file import LoneFile
from recognizer.transform.legality.steps import Operand, Step
from recognizer.transform.support.templates import Templates, Unit

_MOST_INDEX = 1 << 30
_MOST_STRIDE = 1 << 26
"""A BLAS counts in `int`, and some of them count a stride in bytes."""


@dataclass(frozen=True)
class FixedCall:
    unit: Unit
    text: str


def fixed_calls(
    legal: LegalCalls,
    values_of: Callable[[Step], dict[str, Any]],
    file: LoneFile | None,
    templates: Templates,
) -> dict[Step, FixedCall]:
    if file is None or legal.panels:
        return {}
    steps = (step for step in legal.steps if templates.says(step.unit, "cblas_arguments"))
    found = {step: _fixed_call(step, values_of(step), file, templates) for step in steps}
    return {step: call for step, call in found.items() if call}


def _fixed_call(
    step: Step, values: dict[str, Any], file: LoneFile, templates: Templates
) -> FixedCall | None:
    sizes = [fixed_value(size) or 0 for size in step.sizes]
    if step.around or not is_plain(step) or min(sizes) < 2 or not all(map(_fits, step.operands)):
        return None
    values = {**values, "work": prod(sizes), "is_fast_math": file.is_fast_math}
    for name, operand in step.named_operands.items():
        strides = map(_without_macro, operand.strides, values[name]["strides"])
        values[name] = {**values[name], "strides": list(strides)}
    name, *form = (templates.part(step.unit, "fixed_form", values) or "").split(":")
    if not name or not templates.has(Unit(name, "")):
        return None
    if name == "direct" and (file.has_threads or not file.can_include_header):
        return None
    unit = Unit(
        name, ":".join([*step.unit, *form, *["header"] * bool(form and file.can_include_header)])
    )
    return FixedCall(unit, templates.call(unit, values))


def _fits(operand: Operand) -> bool:
    """Whether its extent is fixed, and within what a BLAS can index."""
    sizes, strides = (
        [fixed_value(part) or 0 for part in parts] for parts in (operand.sizes, operand.strides)
    )
    reach = sum(size * stride for size, stride in zip(sizes, strides, strict=True))
    return 0 not in sizes + strides and max(strides) <= _MOST_STRIDE and reach < _MOST_INDEX


def _without_macro(stride: Poly, text: str) -> str:
    """An array's length, spelled so that it needs no support code."""
    match stride.atom:
        case Extent(pointer, depth):
            array = print_c(pointer, POSTFIX) + "[0]" * (depth + 1)
            return f"sizeof {array} / sizeof {array}[0]"
    return text
