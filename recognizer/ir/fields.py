"""A field of an array of structs, which `stride_fields` addresses as an array with a stride."""

from recognizer.ir.expressions import Element, Expr, Literal, Member, Named, Op
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import substitution
from recognizer.ir.types import LONG

STAND_IN = Literal(1, LONG)


def record_of(field: Expr) -> Element | None:
    """For an address such as `&a[i].x`, `a[i].p.v` or `a[i].v.data()`, the struct `a[i]`."""
    match field:
        case Op("address" | "decay" | "data" | "size" as op, (Member() as member,)):
            if op in ("data", "size") and member.type.length is None:
                return None
            place: Expr = member
            while isinstance(place, Member) and not place.in_union and not place.reference:
                place = place.record
            return place if isinstance(place, Element) else None
    return None


def is_stride(node: Expr) -> bool:
    """Whether it is the distance from one struct's field to the next. Its value is a stand-in."""
    return (
        isinstance(node, Named)
        and node.text.startswith("(long)(sizeof(")
        and node.value == STAND_IN
    )


def stride_in(offset: Poly) -> Expr | None:
    return next(filter(is_stride, offset.atoms), None)


def in_own_struct(address: Poly) -> Poly:
    """`a[i].x` for `(&a[0].x)[i * stride]`. A compiler may assume that no subscript leaves `x`."""
    field = address.base
    if not (field and (record := record_of(field)) and (stride := stride_in(address))):
        return address
    count, rest = (address - field).divide(Poly.of(stride))
    return rest + substitution({record: Element(record.address + count, record.type)})(field)
