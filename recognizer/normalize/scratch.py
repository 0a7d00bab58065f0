"""The local arrays that nothing outside a nest uses."""

from collections import Counter
from dataclasses import replace

from recognizer.ir.expressions import Variable
from recognizer.ir.frozen import remembered
from recognizer.ir.nest import Nest, assignments
from recognizer.ir.statements import Block, Function, Repeat, expressions, mentioned
from recognizer.ir.traversal import variables


def with_scratch(nest: Nest, loop: Repeat, function: Function) -> Nest:
    arrays = {v for v in mentioned((loop,)) if v.type.kind == "array" and v.storage == "local"}
    arrays -= variables(*dict(nest.finals).values())
    inside = _uses((loop,))
    own = {v for v in arrays if inside[v] == _uses_in(function)[v]}
    own = {v for v in own if v.name not in function.hidden_names}
    declared = {variable for variable in nest.private if variable.type.kind == "array"}
    return replace(nest, scratch=frozenset(own | declared))


def block_at_clears(nest: Nest) -> Nest:
    """A residual loop cannot clear a whole array, so each clearing must have joined a sum."""
    for clear, _ in assignments(nest.body):
        if isinstance(array := clear.target, Variable) and array.type.rank:
            detail = f"the clearing of all of {array.name} at once"
            return nest.blocked("unsupported-construct", detail, clear.span)
    return nest


def _uses(block: Block) -> Counter[Variable]:
    return Counter(n for n in expressions(block) if isinstance(n, Variable) and n.type.rank)


@remembered
def _uses_in(function: Function) -> Counter[Variable]:
    return _uses(function.body)
