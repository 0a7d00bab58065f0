"""Dependences that have one end in a known iteration, as those on a pivot's row do."""

from collections.abc import Iterator

from recognizer.analysis.dependence import Dependence, Dependences
from recognizer.ir.polynomial import Poly
from recognizer.ir.traversal import counters


def pivots(dependence: Dependence, dependences: Dependences) -> Iterator[Poly]:
    """The counts of the carrier at which a subscript that it steps meets a fixed one."""
    source, sink, loop = dependence.source, dependence.sink, dependence.carrier
    if loop is None or source.storage.is_scalar or source.storage != sink.storage:
        return
    subscripts = dependences.layout(source.storage).subscripts
    for one, other in zip(subscripts.get(source, ()), subscripts.get(sink, ()), strict=False):
        if counters(one) and counters(other):
            continue
        step, gap = (one - other).divide(Poly.of(loop.counter))
        if step.constant in (1, -1) and not counters(gap):
            yield -gap * step
