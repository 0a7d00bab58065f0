"""Whether a library can use a step's operands where they lie."""

from recognizer.analysis.ranges import holds
from recognizer.ir.expressions import Extent
from recognizer.ir.integers import is_positive
from recognizer.ir.polynomial import ONE, Poly
from recognizer.ir.traversal import fixed_value
from recognizer.transform.legality.steps import Operand, Product, Step


def is_plain(step: Step) -> bool:
    """Whether it needs no packing, no reversal and no copy of its output, for any sizes."""
    beta = step.arguments.get("beta")
    may_scale_by_zero = isinstance(beta, Product) and bool(beta.outer or beta.inner)
    return not may_scale_by_zero and all(map(_lies_plainly, step.operands))


def _lies_plainly(operand: Operand) -> bool:
    if operand.is_table or operand.conjugate or len(operand.sizes) != len(operand.strides):
        return False
    match operand.strides, operand.sizes:
        case [stride], _:
            return (fixed_value(stride) or 0) > 0
        case [down, across], [rows, columns]:
            by_rows = across == ONE and _spans(down, columns)
            return by_rows or (down == ONE and _spans(across, rows))
    return False


def _spans(leading: Poly, width: Poly) -> bool:
    """Whether a leading dimension is at least the width. No subscript leaves its array's row."""
    gap = leading - width
    if (value := fixed_value(gap)) is not None:
        return value >= 0
    return isinstance(leading.atom, Extent) or holds(is_positive(gap + 1), [is_positive(width)])
