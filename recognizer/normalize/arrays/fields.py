"""A field of an array of structs becomes an array of its own, with a stride.

body[i].x   becomes   (&body[0].x)[i * (sizeof body[0] / sizeof body[0].x)]
"""

from recognizer.ir.expressions import Element, Expr, Literal, Member, Named, Op
from recognizer.ir.nest import Condition, Nest, map_body
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import print_c, print_type
from recognizer.ir.traversal import counters, rewrite, substitution
from recognizer.ir.types import INT, LONG

PACKED = "a struct is packed"


def stride_fields(nest: Nest) -> Nest:
    conditions: list[Condition] = []

    def change(node: Expr) -> Expr:
        if not isinstance(node, Element) or node.type.kind not in ("real", "integer"):
            return node
        field = node.address.base
        record = _record(field) if field else None
        array = record.address.base if record else None
        if not (field and record and array) or counters(array) or not counters(record):
            return node
        first = Element(Poly.of(array), record.type)
        sizes = f"sizeof({print_c(first)})", f"sizeof({print_type(node.type)})"
        stride = Named(f"(long)({' / '.join(sizes)})", Literal(1, LONG), LONG)
        aligned = Named(f"({' % '.join(sizes)} == 0)", Literal(1, INT), INT)
        conditions.append(Condition(aligned, PACKED))
        start = substitution({record: first})(field)
        return Element(node.address - field + start + (record.address - array) * stride, node.type)

    return nest.revised(map_body(nest.body, lambda root: rewrite(root, change)), conditions)


def whole_records(base: Expr, low: Poly, high: Poly) -> tuple[Expr, Poly, Poly]:
    """A range of offsets as the structs that hold it, if `stride_fields` has made it of a field."""
    if (record := _record(base)) and (array := record.address.atom):
        for stride in (each for each in (high - low).atoms if isinstance(each, Named)):
            (first, before), (last, after) = (end.divide(Poly.of(stride)) for end in (low, high))
            is_stride = stride.text.startswith(f"(long)(sizeof({print_c(record)}) / ")
            if is_stride and before == after == ZERO:
                return array, first, last
    return base, low, high


def _record(field: Expr) -> Element | None:
    """For an address such as `&a[i].x` or `&a[i].p.x`, the struct `a[i]`."""
    if not isinstance(field, Op) or field.op not in ("address", "decay"):
        return None
    place = field.args[0]
    while isinstance(place, Member) and not place.in_union and not place.reference:
        place = place.record
    return place if isinstance(place, Element) and place is not field.args[0] else None
