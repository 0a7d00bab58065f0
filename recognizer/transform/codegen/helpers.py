"""The units that guards and operands call on."""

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
    "recognize_padded": Unit("padded", ""),
    "recognize_in_range": Unit("magnitudes", ""),
    "recognize_tensor_bounds": Unit("tensor_magnitudes", ""),
    "recognize_rows_bounds": Unit("row_magnitudes", ""),
    "RECOGNIZE_ROWS_": Unit("row_values", ""),
}
"""The units that guards and operands call on, by how the names that each declares begin."""


def helpers_in(text: bytes) -> set[Unit]:
    return {unit for name, unit in _HELPERS.items() if name.encode() in text}
