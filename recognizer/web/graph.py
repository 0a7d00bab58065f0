"""A nest's dependences as a picture: its normal form in rows, and arrows between the rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from recognizer.analysis.dependence import Dependence
from recognizer.ir.nest import Assign, Branch, Loop, Node, Opaque, inner, nodes
from recognizer.ir.printing import describe_array
from recognizer.reasoner.facts import Facts
from recognizer.recognition.search import operand

_MOST_ROWS = 60
_MOST_ARROWS = 16

Strength = Literal["carried", "sum", "local"]
"""A dependence is loop-carried, only orders the terms of a sum, or stays within one iteration."""


@dataclass(frozen=True)
class Step:
    """A loop, a test or a statement."""

    text: str
    depth: int
    lines: tuple[int, int]
    label: str = ""
    """The name of a statement that an arrow touches."""
    carries: Strength | None = None
    """For a loop, the strongest of its dependences, unless a statement in it is not understood."""


@dataclass(frozen=True)
class Arrow:
    """All dependences of one strength from one row to another."""

    source: int
    sink: int
    lane: int
    strength: Strength
    kinds: tuple[str, ...]
    variables: tuple[str, ...]
    carriers: tuple[str, ...]


@dataclass(frozen=True)
class Graph:
    steps: tuple[Step, ...]
    arrows: tuple[Arrow, ...]
    left_out: int
    """How many arrows there was no room for."""


def graph_of(facts: Facts) -> Graph:
    rows = {node: row for row, node in enumerate(facts.contexts) if row < _MOST_ROWS}
    every = facts.dependences.all
    grouped: dict[tuple[Node, Node, Strength], list[Dependence]] = defaultdict(list)
    for each in every:
        grouped[each.source.node, each.sink.node, _strength([each])].append(each)
    fitting = [key for key in grouped if key[0] in rows and key[1] in rows]
    chosen = sorted(fitting, key=lambda key: key[2] != "carried")[:_MOST_ARROWS]
    arrows: list[Arrow] = []
    for key in sorted(chosen, key=lambda key: abs(rows[key[0]] - rows[key[1]])):
        arrows.append(_arrow(rows[key[0]], rows[key[1]], grouped[key], arrows))
    touched = sorted({row for each in arrows for row in (each.source, each.sink)})
    labels = {row: f"S{number}" for number, row in enumerate(touched, 1)}
    steps = tuple(_step(node, labels.get(row, ""), facts) for node, row in rows.items())
    arrows.sort(key=lambda each: (each.source, each.sink))
    return Graph(steps, tuple(arrows), len(grouped) - len(arrows))


def _strength(dependences: Sequence[Dependence]) -> Strength:
    carried = [each for each in dependences if each.carrier]
    return "local" if not carried else "sum" if all(d.commutes for d in carried) else "carried"


def _arrow(source: int, sink: int, group: list[Dependence], placed: Sequence[Arrow]) -> Arrow:
    """The arrow takes the innermost lane that is free between its two rows."""
    top, bottom = sorted((source, sink))
    taken = {
        other.lane
        for other in placed
        if min(other.source, other.sink) <= bottom and top <= max(other.source, other.sink)
    }
    return Arrow(
        source,
        sink,
        min(set(range(len(taken) + 1)) - taken),
        _strength(group),
        tuple(sorted({each.kind for each in group}, key=("true", "anti", "output").index)),
        tuple(dict.fromkeys(describe_array(each.source.base) for each in group)),
        tuple(dict.fromkeys(each.carrier.name for each in group if each.carrier)),
    )


def _step(node: Node, label: str, facts: Facts) -> Step:
    span, context = node.span, facts.contexts[node]
    is_ours = span.file == facts.nest.span.file
    lines = (span.line, span.end_line) if is_ours else (0, 0)
    carries = None
    match node:
        case Loop():
            text = f"for {operand(node, facts)}"
            if not any(isinstance(each, Opaque) for each, _ in nodes(inner(node))):
                carries = _strength([d for d in facts.dependences.all if d.carrier is node])
        case Branch(test):
            text = f"if {operand(test, facts)}"
        case Opaque(detail=detail):
            text = f"not analysed: {detail}"
        case Assign():
            text = operand(node, facts)
        case _:
            text = "leave the loop"
    if context and isinstance(parent := context[-1], Branch) and node in parent.otherwise:
        text = f"else {text}"
    return Step(text, len(context), lines, label, carries)
