"""A loop that uses a scratch array becomes one loop for each of its statements.

for (j...) { c[j] += s[j]; c[j] = f(c[j]); }
for (j...) c[j] += s[j];  for (j...) c[j] = f(c[j]);
"""

from dataclasses import replace

from recognizer.analysis.dependence import Dependences
from recognizer.ir.nest import Assign, Body, Condition, Context, Loop, Nest, Node, all_roots, splice
from recognizer.ir.traversal import counters, variables


def split_scratch_loops(nest: Nest) -> Nest:
    conditions: list[Condition] = []

    def split(node: Node, _: Context) -> Body:
        if not isinstance(node, Loop) or len(node.body) < 2:
            return (node,)
        plain = all(isinstance(each, Assign) for each in node.body)
        if not plain or not variables(*all_roots(node.body)) & nest.scratch:
            return (node,)
        dependences = Dependences((node,))
        needed = dependences.conditions()
        if any(each.carrier for each in dependences.all) or counters(*(c.test for c in needed)):
            return (node,)
        conditions.extend(needed)
        return tuple(replace(node, body=(each,)) for each in node.body)

    return nest.revised(splice(nest.body, split), conditions)
