"""How a share's copy of an array is laid out, started and merged."""

import re
from collections import defaultdict
from collections.abc import Sequence

from recognizer.ir.expressions import (
    Call,
    Element,
    Expr,
    Literal,
    Op,
    Variable,
    cast,
)
from recognizer.ir.fields import is_stride
from recognizer.ir.nest import (
    Assign,
    assignments,
)
from recognizer.ir.polynomial import ONE, ZERO, Poly
from recognizer.ir.printing import describe_array
from recognizer.ir.types import INT, Type, pointer_to
from recognizer.transform.legality.parallel_loops import Parallel
from recognizer.transform.legality.schemes import Copy
from recognizer.transform.legality.totals import as_addition


def is_binned(copy: Copy, parallel: Parallel) -> bool:
    """Whether it counts into bins that are worked out from reals. Those are seldom many."""
    type = copy.accesses[0].place.type
    if copy.operator != "+" or type.kind != "integer" or type.bits < INT.bits:
        return False
    values = defaultdict(list)
    for each, _ in assignments(parallel.nest.body):
        values[each.target].append(each.value)
    for node in (each.node for each in copy.accesses if isinstance(each.node, Assign)):
        update = as_addition(node, type).value
        if not isinstance(update, Op) or update.args[0] != node.target:
            return False
    subscripts = [each.offset.atom for each in copy.accesses]
    origins = (x for at in subscripts for x in (values[at] if isinstance(at, Variable) else [at]))
    return all(subscripts) and any(
        isinstance(x, Op) and x.op == "cast" and x.args[0].type.is_floating for x in origins
    )


def common_step(offsets: Sequence[Poly]) -> Poly:
    """The distance between two structs' fields, if it divides them all."""
    sizes = (Poly.of(x) for each in offsets for x in each.atoms if is_stride(x))
    return next((s for s in sizes if all(x.divide(s)[1] == ZERO for x in offsets)), ONE)


def short_name(base: Expr) -> str:
    """`force x` for `atoms[0].force.x`."""
    return " ".join(re.findall(r"\b(?!this\b)[A-Za-z][A-Za-z0-9]*", describe_array(base))[-2:])


def flat_base(base: Expr, type: Type) -> Expr:
    """A pointer to the first number of an array, from which an offset may leave the first row."""
    has_rows = base.type.pointee.rank
    return Op("address", (Element(Poly.of(base), type),), pointer_to(type)) if has_rows else base


def identity(operator: str, type: Type) -> Literal:
    """What a copy starts from."""
    lowest, highest = type.limits
    ones = -1 if type.signed else highest
    return Literal({"&": ones, "max": lowest, "min": highest}.get(operator, 0), type)


def differs(value: Expr, start: Literal) -> Expr:
    if value.type.is_floating:
        return Call("RECOGNIZE_IS_NONZERO", (value,), INT, pure=True)
    return Op("!=", (value, start), INT)


def combined(operator: str, total: Element, own: Element) -> Expr:
    """The element's value once a share's own has been merged into it."""
    if operator in ("max", "min"):
        return Op(
            "?:", (Op(">" if operator == "max" else "<", (own, total), INT), own, total), own.type
        )
    type = own.type if own.type.bits >= INT.bits else INT
    return cast(Op(operator, (cast(total, type), cast(own, type)), type), total.type)
