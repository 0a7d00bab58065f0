"""An update that adds several products becomes one update for each."""

from dataclasses import replace

from recognizer.analysis.accesses import AccessSet, loads
from recognizer.analysis.dependence import accumulates
from recognizer.ir.arithmetic import add_to, added_terms
from recognizer.ir.nest import Assign, Body, Context, Nest, Node, loops_of, splice
from recognizer.ir.traversal import counters


def split_terms(nest: Nest) -> Nest:
    return nest.revised(splice(nest.body, _split))


def _split(node: Node, context: Context) -> Body:
    if not isinstance(node, Assign) or not loops_of(context):
        return (node,)
    if len(added := added_terms(node) or []) < 2:
        return (node,)
    # The two sums of `s += a * b - c * d` may cancel or overflow, and two passes gain nothing.
    if len({sign for sign, _ in added}) > 1 and not counters(node.target):
        return (node,)
    # No routine takes an elementwise update, so its terms stay together and cancel as they did.
    if {counters(place) for place in loads(node.value)} <= {counters(node.target), frozenset()}:
        return (node,)
    products = all(sum(bool(counters(place)) for place in loads(term)) > 1 for _, term in added)
    *reads, written = AccessSet((node,)).accesses
    reads_own = any(a.storage == written.storage and a.place != node.target for a in reads)
    if not products or reads_own or not accumulates(written):
        return (node,)
    return tuple(replace(node, value=add_to(node.target, [term]), text=None) for term in added)
