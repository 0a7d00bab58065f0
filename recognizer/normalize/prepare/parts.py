"""The parts of an object that members and constant subscripts name."""

from recognizer.ir.expressions import Expr, Member, Named, Op, deref
from recognizer.ir.frozen import memoized
from recognizer.ir.traversal import fixed_value
from recognizer.ir.types import Type, pointer_to

Path = tuple[str | int, ...]
"""The members and subscripts that lead from an object to a part of it."""


def is_array(type: Type) -> bool:
    """Whether it is a C array or a `std::array`."""
    return type.kind == "array" or (type.kind == "record" and type.length is not None)


def is_load(node: Expr) -> bool:
    """Whether it is a number or a pointer in memory."""
    is_place = isinstance(node, Member) or (isinstance(node, Op) and node.op == "deref")
    return is_place and node.type.is_scalar


def item_of(array: Expr, subscript: Expr) -> Expr:
    pointer = pointer_to(array.type.pointee)
    first = Op("decay" if array.type.kind == "array" else "data", (array,), pointer)
    return deref(Op("+", (first, subscript), pointer))


def holder_of(place: Expr) -> tuple[Expr, str | int] | None:
    """The object that a place is directly a part of, and the step from that to the place."""
    match place:
        case Named(_, inner):
            return holder_of(inner)
        case Member(outer, name, in_union=False, reference=False):
            return outer, name
        case Op("deref", (Op("+", (Op("decay" | "data", (outer,)), subscript)),)):
            index = fixed_value(subscript)
            if index is not None and 0 <= index < (outer.type.length or 0):
                return outer, index
    return None


@memoized
def path_of(place: Expr) -> tuple[Expr, Path]:
    """The outermost object that a place is a fixed part of, and the way from there."""
    if found := holder_of(place):
        whole, path = path_of(found[0])
        return whole, (*path, found[1])
    return path_of(place.value) if isinstance(place, Named) else (place, ())


def array_of(place: Expr) -> tuple[Expr, Expr] | None:
    """The array and the subscript, if the place is an element of one."""
    match place:
        case Op("deref", (Op("+", (Op("decay" | "data", (outer,)), at)),)) if is_array(outer.type):
            return outer, at
    return None


def object_of(place: Expr) -> Expr:
    """The outermost object that a place lies in, whatever the subscripts."""
    whole = path_of(place)[0]
    return object_of(row[0]) if (row := array_of(whole)) else whole
