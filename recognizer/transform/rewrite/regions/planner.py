"""Where the device data regions of a project go: around the outermost code that gains."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from recognizer.ir.outline import FunctionOutline, Outline
from recognizer.transform.rewrite.regions.call_graph import CallGraph, ProjectOutline
from recognizer.transform.rewrite.regions.covers import (
    LEAVE_A_BLOCK,
    LEAVE_A_LOOP,
    Cover,
    Covers,
    Trait,
    inserting,
    steps_of,
    union,
)
from recognizer.transform.rewrite.regions.plan import (
    DeviceData,
    EditUse,
    FilePlan,
    Insertion,
    LoopTransfers,
)

_NO_REGION = Trait.BLOCKED | Trait.PAUSES


@dataclass(frozen=True)
class ProjectPlan:
    files: Mapping[str, FilePlan]
    loops: tuple[LoopTransfers, ...] = ()


def plan_regions(project: ProjectOutline) -> ProjectPlan:
    """What the host must announce depends on the edits that join, so this is a fixed point."""
    graph, blocked = CallGraph(project), set[FunctionOutline]()
    data = DeviceData(exposed=graph.exposed())
    while True:
        covers = Covers(graph, data, blocked)
        found = _covered(covers)
        wider = data | union(found.values()).data
        failed = {f for f in covers.assumed if covers.of_function(f).has(Trait.BLOCKED)}
        if wider == data and not failed:
            return ProjectPlan(_by_file(found, project, data), tuple(_loop_transfers(covers)))
        data, blocked = wider, blocked | failed


def _editable(graph: CallGraph) -> Iterator[FunctionOutline]:
    return (f for f in graph.functions if f.is_editable and f.file in graph.project.editable)


def _covered(covers: Covers) -> dict[FunctionOutline, Cover]:
    """The functions with regions of their own, and all those that run in a region."""
    found = {f: union(_regions(covers, f, f.body)) for f in _editable(covers.graph)}
    waiting, called = [each for cover in found.values() for each in cover.callees], set()
    while waiting:
        if (function := waiting.pop()) not in called:
            called.add(function)
            cover = covers.of_function(function)
            waiting += cover.callees
            start = function.body.start + 1
            has_loops = any(each.kind == "loop" for each in function.body.walk())
            is_noted = function in found and (has_loops or cover.insertions)
            found[function] = (
                cover | inserting(Insertion("note", start, start)) if is_noted else cover
            )
    return found


def _regions(covers: Covers, function: FunctionOutline, node: Outline) -> Iterator[Cover]:
    graph = covers.graph
    if node.is_sealed or not graph.has_edit(function, node) or graph.edit_around(function, node):
        return
    if node.kind == "loop" and node.form:
        found = covers.inside(function, node, LEAVE_A_LOOP)
        if found.has(Trait.PAYS) and not found.has(_NO_REGION):
            yield found | inserting(
                Insertion("loop", node.start, node.end, text=steps_of(node, found))
            )
            return
    # A block's own obstacle is text between its statements, which another build may make code.
    is_plain = node.kind == "block" and not node.obstacle
    runs = list(_runs(covers, function, node)) if is_plain else []
    for run in runs:
        inside = union(covers.of(function, each, LEAVE_A_BLOCK) for each in run)
        yield inside | inserting(Insertion("run", run[0].start, run[-1].end))
    for part in (each for each in node.parts if not any(each in run for run in runs)):
        yield from _regions(covers, function, part)


def _runs(covers: Covers, function: FunctionOutline, block: Outline) -> Iterator[Sequence[Outline]]:
    """Neighbouring statements, from one that pays to another, with no pause between them."""

    def cover(part: Outline) -> Cover:
        return covers.of(function, part, LEAVE_A_BLOCK)

    for is_barred, group in groupby(block.parts, lambda part: cover(part).has(_NO_REGION)):
        parts = [] if is_barred else list(group)
        ends = [at for at, each in enumerate(parts) if each.form and cover(each).has(Trait.PAYS)]
        # Under C89 no statement may come before a declaration.
        starts = [at for at in ends if parts[at].form == "statement" and not parts[at].is_pinned]
        if starts and starts[0] < ends[-1]:
            first, last = (
                covers.graph.edit_around(function, parts[at]) for at in (starts[0], ends[-1])
            )
            if first is None or first != last:
                yield parts[starts[0] : ends[-1] + 1]


def _by_file(
    found: Mapping[FunctionOutline, Cover], project: ProjectOutline, data: DeviceData
) -> dict[str, FilePlan]:
    files: dict[str, Cover] = defaultdict(Cover)
    for function, cover in found.items():
        files[function.file] |= cover

    def plan(file: str, cover: Cover) -> FilePlan:
        def is_replaced(edit: EditUse) -> bool:
            chosen = (each.chosen for each in cover.joined if each.is_alternative)
            return any(c.start <= edit.chosen.start and edit.chosen.end <= c.end for c in chosen)

        plain = (
            e for e in project.edits.get(file, ()) if not (e.is_alternative or e in project.light)
        )
        edits = cover.joined.union(each for each in plain if not is_replaced(each))
        joined = frozenset(each.chosen for each in cover.joined)
        own = replace(
            data,
            exposed=data.exposed
            if any(i.purpose == "ranges" for i in cover.insertions)
            else frozenset(),
        )
        alternatives = frozenset(each.chosen for each in cover.joined if each.is_alternative)
        return FilePlan(
            cover.insertions, frozenset(each.chosen for each in edits), joined, alternatives, own
        )

    return {
        file: plan(file, cover) for file, cover in files.items() if cover.insertions or cover.joined
    }


def _loop_transfers(covers: Covers) -> Iterator[LoopTransfers]:
    def outermost(function: FunctionOutline, node: Outline) -> Iterator[Outline]:
        if covers.graph.has_edit(function, node) and not covers.graph.edit_around(function, node):
            inner = (loop for part in node.parts for loop in outermost(function, part))
            yield from [node] if node.kind == "loop" else inner

    loops = [(f, loop) for f in _editable(covers.graph) for loop in outermost(f, f.body)]
    # A loop that is no region is explained as if it were one.
    data = covers.data | union(covers.inside(*each, LEAVE_A_LOOP) for each in loops).data
    covers = covers if data == covers.data else Covers(covers.graph, data, set())
    for function, loop in loops:
        found = covers.inside(function, loop, LEAVE_A_LOOP).transfers
        transfers = sorted(found, key=lambda each: (each.is_partial, each))
        yield LoopTransfers(function.file, range(loop.line, loop.end_line + 1), tuple(transfers))
