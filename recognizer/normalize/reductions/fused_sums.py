"""An `fma` that adds one term of a running sum becomes a product and an addition.

    for (k...) s = fma(x[k], y[k], s);          for (k...) s = s + x[k] * y[k];

Such a sum is rounded at each step anyway. Any other `fma` may be there for its exactness.
"""

from dataclasses import replace

from recognizer.analysis.accesses import accesses_of, loads
from recognizer.analysis.dependence import accumulates
from recognizer.ir import nest as ir
from recognizer.ir.arithmetic import added_terms, unfused
from recognizer.ir.traversal import counters


def unfuse_sums(nest: ir.Nest) -> ir.Nest:
    def change(node: ir.Node, context: ir.Context) -> ir.Body:
        plain = _unfused(node)
        if plain is node or not isinstance(plain, ir.Assign) or added_terms(plain) is None:
            return (node,)
        if nest.is_as_written:  # threads reorder only a sum that they share
            is_sum = not counters(plain.target) and _is_summed(plain, ir.loops_of(context)[:1])
        else:
            is_sum = _is_summed(plain, ir.loops_of(context)) or _scales_a_sum(plain, nest)
        return (plain if is_sum else node,)

    if all(_unfused(node) is node for node, _ in ir.nodes(nest.body)):
        return nest
    return nest.revised(ir.splice(nest.body, change))


def _unfused(node: ir.Node) -> ir.Node:
    if not isinstance(node, ir.Assign):
        return node
    value = unfused(node.target, node.value)
    return node if value is node.value else replace(node, value=value)


def _is_summed(update: ir.Assign, loops: tuple[ir.Loop, ...]) -> bool:
    """Whether one of the loops repeats the update on one target, and only adds to that."""
    return any(
        all(
            accumulates(access)
            for node, context in ir.nodes(loop.body)
            for access in accesses_of(_unfused(node), context)
            if access.place == update.target
        )
        for loop in loops
        if loop.counter not in counters(update.target)
    )


def _scales_a_sum(update: ir.Assign, nest: ir.Nest) -> bool:
    """Whether a factor is a sum, and so rounded anyway, as in `y[i] = fma(alpha, sum, y[i])`."""
    factors = set(loads(update.value)) - {update.target}
    return any(
        each.target in factors and _is_summed(each, ir.loops_of(context))
        for each, context in ir.assignments(nest.body)
    )
