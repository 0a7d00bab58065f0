"""Undoes the ways in which one loop gets written as several: tiles, copies and remainders."""

from dataclasses import dataclass, field

from recognizer.analysis.ranges import nonnegative
from recognizer.analysis.traps import may_trap
from recognizer.ir import nest as ir
from recognizer.ir.expressions import Counter
from recognizer.ir.integers import is_positive
from recognizer.normalize.loops.remainders import joined
from recognizer.normalize.loops.shapes import in_any_order
from recognizer.normalize.loops.tiles import untiled
from recognizer.normalize.loops.unrolling import rerolled


def fold_loops(nest: ir.Nest) -> ir.Nest:
    """Tile sizes are seldom affine, so the new order is checked on the folded nest, all at once."""
    folding = _Folding()
    body = folding.body(nest.body)
    needed = in_any_order(body, folding.reordered) if folding.reordered else []
    return nest if needed is None else nest.revised(body, [*folding.conditions, *needed])


@dataclass
class _Folding:
    reordered: set[Counter] = field(default_factory=set)
    conditions: list[ir.Condition] = field(default_factory=list)

    def body(self, body: ir.Body) -> ir.Body:
        folded = tuple(self._node(ir.map_bodies(node, self.body)) for node in body)
        result, conditions = joined(folded)
        if self.reordered or any(isinstance(n, ir.Branch) and n not in result for n in folded):
            self._mark_reordered(tuple(node for node in result if node not in folded))
        self.conditions += conditions
        return result

    def _node(self, node: ir.Node) -> ir.Node:
        while isinstance(node, ir.Loop):
            if longer := rerolled(node):
                node = longer
                self._mark_reordered(node.body)
            elif found := untiled(node):
                tiles, (node, size) = node, found
                self.conditions += ir.nonempty([tiles]) if may_trap(size) else []
                if not nonnegative(size - 1):
                    self.conditions.append(ir.Condition(is_positive(size), ir.EMPTY))
            else:
                break
            self.reordered.add(node.counter)
        return node

    def _mark_reordered(self, body: ir.Body) -> None:
        """These loops have absorbed others, whose iterations may have been reordered."""
        self.reordered |= {loop.counter for loop in ir.loops_in(body)}
