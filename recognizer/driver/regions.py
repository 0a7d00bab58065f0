"""Planning the device data regions of a project, once its edits are known."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from recognizer.base.files import display_path
from recognizer.base.limits import Excesses
from recognizer.base.options import Chosen
from recognizer.base.reasons import Refused
from recognizer.driver.project import Input, Project, code_of
from recognizer.frontend.outlines import names_defined_in
from recognizer.ir.outline import BuildOutline
from recognizer.transform.rewrite.output import FileResult
from recognizer.transform.rewrite.payoff import TooLight, TooShort
from recognizer.transform.rewrite.regions.call_graph import ProjectOutline, in_host_nests
from recognizer.transform.rewrite.regions.plan import EditUse
from recognizer.transform.rewrite.regions.planner import ProjectPlan, plan_regions


def planned(
    project: Project,
    outlines: Mapping[Input, BuildOutline],
    settled: Mapping[str, FileResult],
    negotiated: Iterable[tuple[str, int]],
    refusals: Mapping[str, Mapping[int, Refused]],
    frozen: Set[str],
) -> ProjectPlan:
    """`negotiated` has the place of each edit that is not in a `settled` file.

    Nothing is inserted in the `frozen` files, so a region pauses for their functions.
    """
    edits, light, short = defaultdict(list), set[EditUse](), set[EditUse]()
    for path, done in settled.items():
        refused = refusals.get(path, {})
        for each in done.uses:
            if (reasons := _reasons(each, done.uses, refused)) is None:
                edits[path].append(each)
            elif each.data and (
                each.is_alternative or all(isinstance(r, TooLight) for r in reasons)
            ):
                edits[path].append(each)
                light.add(each)
                short.update(each for reason in reasons if isinstance(reason, TooShort))
    if not any(each.data and each not in light for found in edits.values() for each in found):
        return ProjectPlan({})
    for file, start in negotiated:
        edits[file].append(EditUse(Chosen(file, start, start + 1, ())))
    builds = _agreed(outlines)
    unread = {each.path for each in (*project.inputs, *project.others)} - builds.keys()
    redefined = frozenset(name for path in unread for name in names_defined_in(code_of(Path(path))))
    editable = frozenset((settled.keys() - frozen) & {*map(display_path, builds)})
    whole = ProjectOutline(tuple(builds.values()), edits, frozenset(light), editable, redefined)
    try:
        return plan_regions(whole.less(in_host_nests(whole, short)))
    except Excesses:
        return ProjectPlan({})


def _reasons(
    edit: EditUse, every: Sequence[EditUse], refused: Mapping[int, Refused]
) -> list[Refused] | None:
    """Why it is unlikely to pay, or None. An alternative goes by the edits that it replaces."""
    start, end = edit.chosen.start, edit.chosen.end
    inside = (e.chosen for e in every if not e.is_alternative and start <= e.chosen.start < end)
    starts = [each.start for each in inside]
    return [refused[each] for each in starts] if refused.keys() >= {*starts} else None


def _agreed(outlines: Mapping[Input, BuildOutline]) -> dict[str, BuildOutline]:
    """By file. One that is built in several ways is left out unless they all see the same."""
    found = defaultdict(list)
    for build, outline in outlines.items():
        # A shared library that hides its symbols may have a copy of the support code to itself.
        if "-fvisibility=hidden" in build.flags:
            own = tuple(replace(each, is_public=False) for each in outline.functions)
            outline = replace(outline, functions=own)
        found[build.path].append(outline)
    return {
        path: first
        for path, (first, *others) in found.items()
        if all(_contents(each) == _contents(first) for each in others)
    }


def _contents(outline: BuildOutline) -> object:
    nodes = [[vars(n) | {"parts": len(n.parts)} for n in f.body.walk()] for f in outline.functions]
    return nodes, outline.exposed, outline.redefined
