"""A field of an array of structs becomes an array of its own, with a stride.

body[i].x   becomes   (&body[0].x)[i * (sizeof body[0] / sizeof body[0].x)]
"""

from recognizer.ir.expressions import Element, Expr, Literal, Named, Op, is_fixed_size
from recognizer.ir.fields import STAND_IN, record_of, stride_in
from recognizer.ir.nest import Condition, Nest, map_body
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import print_c, print_type
from recognizer.ir.traversal import counters, rewrite, substitution
from recognizer.ir.types import INT, LONG

PACKED = "a struct is packed"


def stride_fields(nest: Nest) -> Nest:
    conditions: list[Condition] = []

    def change(node: Expr) -> Expr:
        holder = record_of(node) if is_fixed_size(node) else None
        if holder and counters(holder) and (base := holder.address.base) and not counters(base):
            return substitution({holder: Element(Poly.of(base), holder.type)})(node)
        if not isinstance(node, Element) or node.type.kind not in ("real", "integer"):
            return node
        field = node.address.base
        record = record_of(field) if field else None
        array = record.address.base if record else None
        if not (field and record and array) or not counters(record.address - array):
            return node
        if counters(array) and not nest.is_as_written:
            return node  # a call would pack the rows, and write them back with the other fields
        first = Element(Poly.of(array), record.type)
        any_one = substitution(dict.fromkeys(counters(array), ZERO))(first)
        sizes = f"sizeof({print_c(any_one)})", f"sizeof({print_type(node.type)})"
        stride = Named(f"(long)({' / '.join(sizes)})", STAND_IN, LONG)
        aligned = Named(f"({' % '.join(sizes)} == 0)", Literal(1, INT), INT)
        conditions.append(Condition(aligned, PACKED))
        start = substitution({record: first})(field)
        return Element(node.address - field + start + (record.address - array) * stride, node.type)

    return nest.revised(map_body(nest.body, lambda root: rewrite(root, change)), conditions)


def whole_records(base: Expr, low: Poly, high: Poly) -> tuple[Expr, Poly, Poly]:
    """A range of offsets as the structs that hold it, if `stride_fields` has made it of a field."""
    record, stride = record_of(base), stride_in(high - low)
    if record and stride and (array := record.address.atom) and isinstance(base, Op):
        (first, before), (last, after) = (end.divide(Poly.of(stride)) for end in (low, high))
        inside = range(1 if base.op == "address" else base.args[0].type.length or 0)
        if before.constant in inside and after.constant in inside:
            return array, first, last
    return base, low, high
