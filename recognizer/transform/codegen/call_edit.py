"""The edit that replaces a legal nest by calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

from recognizer.analysis.traps import may_trap
from recognizer.base.options import Options, Verdict
from recognizer.frontend import has_cxx17, lexer
from recognizer.ir.expressions import Call, Op, Variable
from recognizer.ir.nest import Place, assignments, loops_of
from recognizer.ir.statements import Evaluate, Jump, declared, expressions, mentioned
from recognizer.ir.traversal import known_value, variables
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.codegen.code import Lines, block
from recognizer.transform.codegen.dispatch import ORIGINAL, by_instance, guarded
from recognizer.transform.codegen.edit import Edit, Hold, helpers_in, instance_codes
from recognizer.transform.codegen.guards import NO_MEMORY, OTHER_INSTANCE, TOO_SMALL
from recognizer.transform.codegen.placement import Style, fitted
from recognizer.transform.codegen.replacement import Replacement, replacement
from recognizer.transform.codegen.verdicts import (
    ALIAS_REMEDY,
    assumed_apart,
    headline,
    overlapping,
    verdict_on,
)
from recognizer.transform.legality.calls import Legal
from recognizer.transform.legality.factors import OUT_OF_RANGE
from recognizer.transform.legality.overlap import spans
from recognizer.transform.legality.panels import streams
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.steps import Iteration, Step, most_trips
from recognizer.transform.legality.text_checks import (
    check_clauses,
    check_environment,
    check_local_types,
    check_math_functions,
)
from recognizer.transform.support.templates import Templates

_LEAST_WORK_THAT_GAINS = 4096


@dataclass(frozen=True)
class Instance:
    """A region as one function sees it; a template has a function for each instance."""

    region: Region
    legal: Sequence[Legal]
    complete: bool
    """Whether the nest has one version, rather than one for each way that its tests go."""


def edit_for(
    instances: Sequence[Instance], options: Options, templates: Templates, analysis: FileAnalysis
) -> Edit:
    region = instances[0].region
    versions = [legal for reading in instances for legal in reading.legal]
    check_environment(region)
    check_local_types(region)
    for legal in versions:
        check_clauses(region, legal.nest)
    steps = [step for legal in versions for step in legal.steps]
    sized = any(templates.says(step.unit, "keeps_original") for step in steps)
    proved = region.function.instance is None and instances[0].complete and versions[0].is_proved
    proved &= not sized
    live = not proved or options.original == "keep"
    verdict = _verdict(region, versions, templates, proved, sized)
    commented = not live and options.original == "comment" and not options.ifdef
    written = {
        reading.region.function.instance or "": [
            replacement(legal, templates, live) for legal in reading.legal
        ]
        for reading in instances
    }
    code = _code(region, written, live, templates, analysis)
    check_math_functions(region, "\n".join(code))
    style = Style(headline(verdict), commented, options.ifdef)
    text = fitted(region, code, style)
    units = {step.unit for step in steps} | {v.panels.unit for v in versions if v.panels}
    units |= helpers_in(text) | {u for each in written.values() for v in each for u in v.units}
    depth = max(len(step.loops) for step in steps)
    return Edit(
        region.start,
        region.end,
        region.loop.span.start,
        text,
        frozenset(units),
        depth,
        all(step.around for step in steps) or any(_keeps_more(each, depth) for each in versions),
        verdict,
        frozenset(s for v in versions if not v.panels for step in v.steps for s in streams(step)),
        hold=_hold(instances, live, style, templates, analysis),
        is_call=True,
        drops_original=not live,
        instances=instance_codes(written),
        versions=[(r.region, written[r.region.function.instance or ""]) for r in instances],
    )


def _code(
    region: Region,
    written: Mapping[str, Sequence[Replacement]],
    live: bool,
    templates: Templates,
    analysis: FileAnalysis,
) -> Lines:
    if region.function.instance:
        return by_instance(written, has_cxx17(analysis.flags), templates)
    if live:
        return guarded(written[""], [ORIGINAL], templates)
    return _unguarded(written[""][0], region, analysis)


def _unguarded(new: Replacement, region: Region, analysis: FileAnalysis) -> Lines:
    """With a use of all that a compiler might call unused once the original is a comment."""
    loop = (region.loop,)
    read: set[Variable] = set()
    for statement in region.function.body:
        match statement:
            case Evaluate(Op("=", (Variable(), value))) | Evaluate(value) | Jump(_, value) if value:
                read |= variables(value)
    names = {variable.name for variable in mentioned(loop) - declared(loop) - read}
    for node in expressions(loop):
        if isinstance(node, Call) and node.callee is not None and not analysis.cxx:
            callee = analysis.program.definition(node.callee)
            names |= {node.name} if callee and callee.private else set()
    names -= {"this", *lexer.identifiers(lexer.encode("\n".join(new.body)))}
    code = new.body + [f"(void){name};" for name in sorted(names)]
    return block("", code) if new.declares and not region.loop.result else code


def _keeps_more(legal: Legal, depth: int) -> bool:
    """Whether a residual statement is in more loops than any call replaces."""
    residue = (part for part in legal.parts if not isinstance(part, Step))
    return any(len(loops_of(around)) > depth for part in residue for _, around in assignments(part))


def _hold(
    instances: Sequence[Instance],
    live: bool,
    style: Style,
    templates: Templates,
    analysis: FileAnalysis,
) -> Hold | None:
    """A lone call can, if it keeps the device's copies right or they are lent to it."""
    region, (legal, *others) = instances[0].region, instances[0].legal
    step = legal.steps[0]
    lends = templates.says(step.unit, "lends")
    plain = not (others or region.function.instance or legal.tables or legal.skips or legal.panels)
    plain &= not (legal.nest.padding or legal.scaled)
    if not plain or legal.parts != (step,) or step.around or region.loop.result:
        return None
    parts = [p for each in step.operands for p in (each.first, *each.strides, *each.sizes)]
    if not (templates.says(step.unit, "holds") or (lends and (live or not may_trap(*parts)))):
        return None

    def text() -> bytes:
        written = replacement(legal, templates, live)
        lent = [
            f"recognize_lend({span}, {operand.writes:d});"
            for operand in step.operands
            for span in spans([operand.access], legal.facts.dependences)
        ]
        body = [*lent, *written.body, "recognize_return();"] if lends else written.body
        if live:
            code = guarded(
                [replace(written, body=body)],
                ["recognize_sync();", ORIGINAL, "recognize_resume();"],
                templates,
            )
        else:
            code = _unguarded(replace(written, body=body), region, analysis)
        return fitted(region, code, style)

    elements = tuple(operand.access.place for operand in step.operands)
    places = (value for value in step.arguments.values() if isinstance(value, Place))
    unplanned = any(isinstance(value, Iteration) for value in step.arguments.values())
    tests = (condition.test for condition in legal.conditions)
    return None if unplanned else Hold(text, elements, (*parts, *step.factors, *places, *tests))


def _verdict(
    region: Region, versions: Sequence[Legal], templates: Templates, proved: bool, sized: bool
) -> Verdict:
    steps = [step for legal in versions for step in legal.steps]
    calls = dict.fromkeys((step.concept, templates.routine(step.reported)) for step in steps)
    assumed = assumed_apart(each for legal in versions for each in legal.assumed)
    no_gain = _why_no_gain(steps, templates)
    return replace(
        verdict_on(region, "proved" if proved else "guarded"),
        concepts=tuple(concept for concept, _ in calls),
        routines=tuple(routine for _, routine in calls),
        detail="" if proved else _when_the_original_runs(versions, region, sized),
        remedy=ALIAS_REMEDY if any(legal.overlaps for legal in versions) else None,
        notes=(*assumed, *filter(None, [no_gain])),
        worthwhile=not no_gain,
    )


def _when_the_original_runs(versions: Sequence[Legal], region: Region, sized: bool) -> str:
    reasons = overlapping([overlap for legal in versions for overlap in legal.overlaps])
    reasons += [each.otherwise for legal in versions for each in legal.conditions]
    reasons += [skip.otherwise for legal in versions for skip in legal.skips]
    if any(legal.scaled for legal in versions):
        reasons.append(OUT_OF_RANGE)
    if region.function.instance:
        reasons.append(OTHER_INSTANCE)
    if any(legal.tables for legal in versions):
        reasons.append("rows overlap or are not worth packing")
    if any(legal.nest.expansion or legal.nest.padding for legal in versions):
        reasons.append(NO_MEMORY)
    if sized:
        reasons.append(TOO_SMALL)
    return ", or ".join(dict.fromkeys(reasons))


def _why_no_gain(steps: Sequence[Step], templates: Templates) -> str | None:
    if all(templates.says(step.unit, "never_pays") for step in steps):
        return "the library never wins here, so the threshold keeps the loop"
    sizes = [list(map(known_value, most_trips(step.loops))) for step in steps]
    if all(None not in s and prod(filter(None, s)) < _LEAST_WORK_THAT_GAINS for s in sizes):
        return "at this size it gains nothing"
    return None
