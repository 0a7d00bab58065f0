"""The new bytes for a parallel loop: its guard, and its pragma or its launch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from recognizer.analysis.accesses import Access
from recognizer.base.options import Options, Verdict
from recognizer.base.reasons import Refused
from recognizer.frontend import has_cxx17, is_header
from recognizer.frontend.lexer import line_before
from recognizer.ir.expressions import Element
from recognizer.ir.nest import Condition, has_opaque
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.codegen.dispatch import ORIGINAL, by_instance, guarded
from recognizer.transform.codegen.edit import Edit, Hold, KernelText, helpers_in, instance_codes
from recognizer.transform.codegen.exit_values import exit_assignments
from recognizer.transform.codegen.guards import (
    OTHER_INSTANCE,
    ROWS_OVERLAP,
    TOO_SMALL,
    Test,
    entry_tests,
    needed_tests,
    overlap_tests,
    spelled_tests,
)
from recognizer.transform.codegen.kernels.description import kernel_for
from recognizer.transform.codegen.kernels.dialect import RESERVED
from recognizer.transform.codegen.kernels.scope import Kernel, Setting
from recognizer.transform.codegen.placement import Style, fitted
from recognizer.transform.codegen.pragmas import check_pragma_words, pragma_values
from recognizer.transform.codegen.replacement import Replacement
from recognizer.transform.codegen.verdicts import (
    ALIAS_REMEDY,
    assumed_apart,
    headline,
    overlapping,
    verdict_on,
)
from recognizer.transform.codegen.work import work_of
from recognizer.transform.legality.inexact import check_continuity
from recognizer.transform.legality.matching import check_arguments
from recognizer.transform.legality.overlap import range_span, spans
from recognizer.transform.legality.parallel_loops import UNUSUAL, Parallel
from recognizer.transform.legality.region import Region
from recognizer.transform.legality.side_channels import check_driver, check_side_channels
from recognizer.transform.legality.stack import DEVICE_BYTES, check_stack
from recognizer.transform.legality.text_checks import check_clauses, check_math_functions
from recognizer.transform.support.templates import Templates, Unit

_NO_DEVICE = "no device is worth using"
_NO_THREADS = "the process is a forked child, or has another floating-point mode"


@dataclass(frozen=True)
class Instance:
    """A parallel loop as one function sees it; a template has a function for each instance."""

    region: Region
    parallel: Parallel
    concept: str
    unit: Unit


@dataclass(frozen=True)
class _Written:
    replacement: Replacement
    conditions: tuple[Condition, ...]
    values: dict[str, Any]
    kernel: Kernel | None


def parallel_edit(
    readings: Sequence[Instance], options: Options, templates: Templates, analysis: FileAnalysis
) -> Edit:
    first = readings[0]
    region, unit = first.region, first.unit
    for each in readings:
        check_clauses(region, each.parallel.nest)
        if has_opaque(each.parallel.nest.body):
            check_arguments(each.region, each.concept, analysis.as_written)
    written = [_written(each, n, options, templates, analysis) for n, each in enumerate(readings)]
    verdict = _verdict(readings, written, options, templates)
    instances = {
        reading.region.function.instance or "": [each.replacement]
        for reading, each in zip(readings, written, strict=True)
    }

    def text(otherwise: list[str]) -> bytes:
        if region.function.instance:
            code = by_instance(instances, has_cxx17(analysis.flags), templates)
        else:
            code = guarded([written[0].replacement], otherwise, templates)
        own = (line for line in code if line.strip() != ORIGINAL)
        if not written[0].kernel:
            check_math_functions(region, "\n".join(own))
        return fitted(region, code, Style(headline(verdict), False, options.ifdef))

    plain = text([ORIGINAL])
    kernels = tuple(
        KernelText(
            each.values["name"],
            *(
                templates.part(unit, key, each.values) or ""
                for key in ("prototype", "host", "device")
            ),
        )
        for each in written
        if each.kernel
    )
    depth = max(len(context) for context in first.parallel.facts.contexts.values())
    units = frozenset({unit, *helpers_in(plain)})
    edit = Edit(
        region.start,
        region.end,
        region.loop.span.start,
        plain,
        units,
        depth,
        False,
        verdict,
        kernels=kernels,
        versions=[(r.region, [w.replacement]) for r, w in zip(readings, written, strict=True)],
        instances=instance_codes(instances),
    )
    kernel = written[0].kernel
    if kernel is None or region.function.instance:
        return edit
    in_hold = partial(text, ["recognize_sync();", ORIGINAL, "recognize_resume();"])
    tested = (each.test for each in written[0].conditions)
    exit_values = (value for _, value in first.parallel.nest.exit_values)
    read = (*kernel.passed, *tested, *exit_values)
    return replace(edit, hold=Hold(in_hold, tuple(kernel.elements), read))


def _written(
    reading: Instance, number: int, options: Options, templates: Templates, analysis: FileAnalysis
) -> _Written:
    parallel, region, unit = reading.parallel, reading.region, reading.unit
    conditions = list(parallel.conditions)
    kernel = None
    if templates.says(unit, "on_host"):
        tile = analysis.directives.around(region.loop).get("tile", ())
        values, besides = pragma_values(parallel, region, analysis.liveness(region.function), tile)
    else:
        kernel = kernel_for(parallel, _setting(reading, number, options, analysis))
        _check_for_a_device(parallel, region, kernel, analysis)
        values, besides = kernel.values, kernel.conditions
    conditions += besides

    def spanned(accesses: Sequence[Access]) -> list[str]:
        if not isinstance(accesses[0].place, Element):
            return spans(accesses, parallel.facts.dependences)
        found, needed = parallel.reach(accesses)
        conditions.extend(needed)
        conditions.extend(Condition(t, UNUSUAL) for t in found.provided)
        conditions.extend(parallel.owners_exist(accesses[0]))
        return [range_span(accesses[0].base, found.low, found.high - found.low + 1)]

    flat, rows = overlap_tests(parallel.overlaps, parallel.tables, spanned)
    tests = entry_tests(parallel.facts, conditions)
    needed = needed_tests(tests)
    texts = spelled_tests(needed, (*parallel.nest.conditions, *conditions))
    pays = templates.part(unit, "pays", {"work": work_of(parallel.nest.body)})
    texts += [Test(pays, TOO_SMALL)] if pays else []
    ready = templates.part(unit, "guard", values)
    texts += [Test(ready, _NO_THREADS)] if ready else []
    call = templates.call(unit, values)
    check_pragma_words(call, region.file.program)
    body = [*([] if kernel else call.split("\n")), *exit_assignments(parallel.nest, set(tests))]
    (rows if parallel.tables else flat).extend([Test(call, _NO_DEVICE, True)] if kernel else [])
    tables = tuple(table.values() for table in parallel.tables)
    body = body or ["/* done on the device */"]
    replacement = Replacement((*texts, *flat), tables, tuple(rows), body, None, parallel.nest)
    return _Written(replacement, tuple(c for c in conditions if c.test in needed), values, kernel)


def _check_for_a_device(
    parallel: Parallel, region: Region, kernel: Kernel, analysis: FileAnalysis
) -> None:
    check_stack(parallel, region, DEVICE_BYTES)
    check_side_channels(region, parallel.is_floating, bool(kernel.values["math"]))
    check_driver(region)
    if kernel.values["math"]:
        check_continuity(parallel, region, analysis.as_written.pure_function)


def _setting(reading: Instance, number: int, options: Options, analysis: FileAnalysis) -> Setting:
    region = reading.region
    if is_header(analysis.path):
        raise Refused("in-header", "a kernel cannot be defined in a header")
    if region.uses_precision_macros:
        raise Refused("macro", "a macro picks a math function, which another build may change")
    span = region.loop.span
    before = line_before(analysis.raw, span.start)
    column = len(before) if before.strip() else ""
    words = f"{Path(analysis.path).stem} {region.function.name} {span.line} {column} {number or ''}"
    name = "_".join(["recognize", *re.findall(r"[A-Za-z0-9]+", words)])
    while name.encode() in analysis.raw:
        name += "b"
    said = analysis.directives.around(region.loop)
    return Setting(
        name,
        RESERVED | analysis.program.names().macros,
        analysis.as_written.pure_function,
        said.get("resident", ()),
        tuple(map(int, said.get("tile", ()))),
        "in-bounds" in options.assume,
    )


def _verdict(
    readings: Sequence[Instance],
    written: Sequence[_Written],
    options: Options,
    templates: Templates,
) -> Verdict:
    first = readings[0]
    overlaps = [overlap for each in readings for overlap in each.parallel.overlaps]
    reasons = [*overlapping(overlaps), *(c.otherwise for each in written for c in each.conditions)]
    reasons += [ROWS_OVERLAP] * any(each.parallel.tables for each in readings)
    reasons += [OTHER_INSTANCE] * bool(first.region.function.instance)
    reasons.append(_NO_DEVICE if written[0].kernel else TOO_SMALL)
    return replace(
        verdict_on(first.region, "guarded"),
        concepts=(first.concept,),
        routines=(templates.routine(first.unit),),
        detail=", or ".join(dict.fromkeys(reasons)),
        remedy=ALIAS_REMEDY if overlaps else None,
        notes=_notes(readings, written, options),
        worthwhile=True,
    )


def _notes(
    readings: Sequence[Instance], written: Sequence[_Written], options: Options
) -> tuple[str, ...]:
    notes = assumed_apart(overlap for each in readings for overlap in each.parallel.assumed)
    notes += ["assumed: its iterations are independent"] * readings[0].parallel.nest.is_vouched
    arrays = written[0].values.get("arrays", ())
    notes += [f"assumed: {a['name']} never changes between calls" for a in arrays if a["resident"]]
    if arrays and "in-bounds" in options.assume:
        notes.append("assumed: the elements that a test might select all exist")
    return tuple(notes)
