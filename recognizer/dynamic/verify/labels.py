"""What a mismatch calls an array, and an element of it."""

from recognizer.ir.expressions import Element, Expr, Member, Op, Variable
from recognizer.ir.nest import Place
from recognizer.ir.polynomial import ZERO, Poly
from recognizer.ir.printing import describe, describe_array, subscripts_of

_Label = tuple[str, list[Poly]]


def name_of(place: Place) -> str:
    """The variable or the array; one name serves all the rows of a table."""
    base = place.address.base if isinstance(place, Element) else None
    return describe_array(base or place)


def label_of(node: Expr) -> _Label:
    """A format for `printf` that names an element, and the subscripts that it takes."""
    match node:
        case Op("decay" | "data" | "cast", (inner,)):
            return label_of(inner)
        case Member(Element(Poly(atom=Variable(reference=False) as pointer)), name):
            return f"{pointer.name}->{name}", []
        case Member(record, name):
            form, subscripts = label_of(record)
            return f"{form}.{name}", subscripts
        case Element(Poly(base=base) as address) if base:
            first, *rest = subscripts_of(address, base, node.type)
            form, subscripts = _at(base, first)
            return form + "[%ld]" * len(rest), [*subscripts, *rest]
    return describe(node).replace("%", "%%"), []


def _at(base: Expr, offset: Poly) -> _Label:
    match base:
        case Variable(name, reference=True) if offset == ZERO:
            return name, []
        case Op("address", (inner,)):
            form, subscripts = label_of(inner)
            return (
                (form, subscripts) if offset == ZERO else (f"(&{form})[%ld]", [*subscripts, offset])
            )
    form, subscripts = label_of(base)
    return f"{form}[%ld]", [*subscripts, offset]
