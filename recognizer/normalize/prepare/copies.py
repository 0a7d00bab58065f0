"""A struct that is passed by value is a copy. Inlining gives each part in use its own variable.

rotate(p[i], &p[i].x)      becomes      x = p[i].x;  y = p[i].y;  p[i].x = c * x - s * y;
"""

from recognizer.ir.expressions import Expr, Literal, Member, Named, Op, is_fixed_size
from recognizer.ir.statements import Block, own_expressions, statements
from recognizer.ir.traversal import children

Path = tuple[str | int, ...]
"""The members and subscripts that lead from an object to a part of it."""


def scalar_parts(whole: Expr, body: Block) -> dict[Expr, Path] | None:
    """The numbers and pointers in an object that the body names; None if it has other uses."""
    found: dict[Expr, Path] = {}
    waiting = [root for each in statements(body) for root in own_expressions(each)]
    while waiting:
        node = waiting.pop()
        if node.type.is_scalar and (path := _path(node, whole)):
            found[node] = path
        elif node == whole or (isinstance(whole, Op) and node == whole.args[0]):
            return None
        elif isinstance(node, Op) and node.op == "address" and _path(node.args[0], whole):
            return None  # the next member may be reached from it
        elif not is_fixed_size(node):
            waiting += children(node)
    return found


def _path(place: Expr, whole: Expr) -> Path | None:
    step: str | int
    match place:
        case _ if place == whole:
            return ()
        case Named(_, inner):
            return _path(inner, whole)
        case Member(outer, step, in_union=False, reference=False):
            pass
        case Op("deref", (Op("+", (Op("decay" | "data", (outer,)), subscript)),)):
            match subscript:
                case Literal(int(step)) | Op("cast", (Literal(int(step)),)) if (
                    0 <= step < (outer.type.length or 0)
                ):
                    pass
                case _:
                    return None
        case _:
            return None
    above = _path(outer, whole)
    return None if above is None else (*above, step)
