"""One region's new bytes, the support that they need, and what to tell the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from recognizer import text as lexer
from recognizer.ir.expressions import Call, Op, Variable
from recognizer.ir.nest import assignments
from recognizer.ir.statements import Evaluate, Jump, declared, expressions, mentioned
from recognizer.ir.traversal import known_value, variables
from recognizer.options import Options, Verdict
from recognizer.survey import Survey
from recognizer.transform.layout import Style, fitted
from recognizer.transform.legality import Legal
from recognizer.transform.overlap import Overlap
from recognizer.transform.region import Region
from recognizer.transform.replacement import replacement
from recognizer.transform.support import Templates, Unit

_HELPERS = {
    "RECOGNIZE_SPAN": Unit("guard", ""),
    "RECOGNIZE_LENGTH": Unit("length", ""),
    "RECOGNIZE_SAME": Unit("same", ""),
    "RECOGNIZE_NO_ROWS": Unit("rows", ""),
}
"""The units that guards and operands call on, by a name that each declares."""
_LEAST_WORK_THAT_GAINS = 4096
_ALIAS_REMEDY = "`restrict` or --assume no-alias would remove the overlap test"


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    loop_start: int
    text: bytes
    units: frozenset[Unit]
    depth: int
    keeps_loops: bool
    """Whether every call stays inside some of the nest's loops."""
    verdict: Verdict


def edit_for(
    region: Region,
    versions: Sequence[Legal],
    possible: int,
    options: Options,
    templates: Templates,
    survey: Survey,
) -> Edit:
    """`possible` counts the nest's versions; those that are not legal run the original."""
    for legal in versions:
        nest = legal.nest
        scalars = {each.target for each, _ in assignments(nest.body)} & nest.live
        region.check_last_values(
            {v.name for v in (*scalars, *dict(nest.finals)) if isinstance(v, Variable)}
        )
    guarded = possible > 1 or not versions[0].is_proved
    live = guarded or options.original == "keep"
    written = [replacement(legal, templates, live) for legal in versions]
    steps = [step for legal in versions for step in legal.steps]
    calls = dict.fromkeys((step.concept, templates.routine(step.unit)) for step in steps)
    when = _when_the_original_runs(versions) if guarded else ""
    headline = ", ".join(f"{concept} -> {routine}" for concept, routine in calls) + "."
    headline += f" The original runs if {when}." if when else ""
    commented = not live and options.original == "comment" and not options.ifdef
    unused = [] if live else _unused(region, "\n".join(written[0].body), survey)
    text = fitted(
        region, written, Style(headline, live, commented, options.ifdef, unused), templates
    )
    words = set(lexer.identifiers(text))
    verdict = Verdict(
        file=region.loop.span.file,
        line=region.loop.span.line,
        function=region.function.name,
        status="guarded" if guarded else "proved",
        concepts=tuple(concept for concept, _ in calls),
        routines=tuple(routine for _, routine in calls),
        detail=when,
        remedy=_ALIAS_REMEDY if any(legal.overlaps for legal in versions) else None,
        notes=_notes(versions),
    )
    return Edit(
        region.start,
        region.end,
        region.loop.span.start,
        text,
        frozenset({step.unit for step in steps} | {u for n, u in _HELPERS.items() if n in words}),
        max(len(step.loops) for step in steps),
        all(step.around for step in steps),
        verdict,
    )


def _overlapping(overlaps: Sequence[Overlap]) -> list[str]:
    others: dict[str, dict[str, None]] = {}
    for written, other in (overlap.names for overlap in overlaps):
        others.setdefault(written, {})[other] = None
    return [f"{name} overlaps {' or '.join(found)}" for name, found in others.items()]


def _when_the_original_runs(versions: Sequence[Legal]) -> str:
    reasons = _overlapping([overlap for legal in versions for overlap in legal.overlaps])
    reasons += [each.otherwise for legal in versions for each in legal.conditions]
    if any(legal.tables for legal in versions):
        reasons.append("rows overlap or are not worth packing")
    return ", or ".join(dict.fromkeys(reasons))


def _notes(versions: Sequence[Legal]) -> tuple[str, ...]:
    assumed = _overlapping([overlap for legal in versions for overlap in legal.assumed])
    notes = [f"assumed never to happen: {', '.join(assumed)}"] if assumed else []
    sizes = [[known_value(loop.trips) for loop in s.loops] for v in versions for s in v.steps]
    if all(
        None not in each and prod(filter(None, each)) < _LEAST_WORK_THAT_GAINS for each in sizes
    ):
        notes.append("at this size it gains nothing")
    return tuple(notes)


def _unused(region: Region, code: str, survey: Survey) -> list[str]:
    """What a compiler might call unused once the original is a comment."""
    loop = (region.loop,)
    read: set[Variable] = set()
    for statement in region.function.body:
        match statement:
            case Evaluate(Op("=", (Variable(), value))) | Evaluate(value) | Jump(_, value) if value:
                read |= variables(value)
    names = {variable.name for variable in mentioned(loop) - declared(loop) - read}
    for node in expressions(loop):
        if isinstance(node, Call) and node.callee is not None and not survey.cxx:
            callee = survey.program.definition(node.callee)
            names |= {node.name} if callee and callee.private else set()
    return sorted(names - {"this"} - set(lexer.identifiers(lexer.encode(code))))
