"""A value that is computed from a sum for two elements in a row is computed once and copied.

c[i][j] = s / n; c[j][i] = s / n;          c[i][j] = s / n; c[j][i] = c[i][j];
"""

from dataclasses import replace

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.ir.expressions import Element, Op, Variable
from recognizer.ir.nest import Assign, Body, Nest, Node, map_bodies


def copy_repeated_stores(nest: Nest) -> Nest:
    return nest.revised(_copied(nest.body))


def _copied(body: Body) -> Body:
    result: list[Node] = []
    for before, node in zip((None, *body), body, strict=False):
        if isinstance(node, Assign) and isinstance(before, Assign) and _repeats(before, node):
            node = replace(node, value=before.target, text=None)
        result.append(map_bodies(node, _copied))
    return tuple(result)


def _repeats(first: Assign, second: Assign) -> bool:
    scalars = (place for place in loads(first.value) if isinstance(place, Variable))
    return (
        isinstance(first.target, Element)
        and isinstance(first.value, Op)
        and first.value == second.value
        and first.target.type.is_always(second.target.type)
        and any(scalar.type.is_floating for scalar in scalars)
        and not AccessSet((first,)).changes(first.value, first.target.address)
    )
