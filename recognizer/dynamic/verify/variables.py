"""The variables that a region sets and that outlast it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from recognizer.ir.expressions import ASSIGNMENTS, Op, Variable
from recognizer.ir.nest import assignments
from recognizer.ir.statements import Function, Span, assigned, declared, expressions, statements
from recognizer.normalize.prepare.small_arrays import split_small_arrays
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.codegen.edit import Versions
from recognizer.transform.legality.region import Region


@dataclass(frozen=True)
class Variables:
    mirrors: Mapping[str, str]
    """The name of each, and that of its copy."""
    partial_sums: Mapping[str, str]
    """Each accumulator that the replacement does not set, and the one that it adds to instead."""


def set_by(region: Region) -> set[Variable]:
    loop = (region.loop,)
    return assigned(loop) - declared(loop) | set(filter(None, [region.loop.result]))


def variables_of(versions: Versions, analysis: FileAnalysis) -> Variables:
    merged = _partial_sums(versions[0][0], analysis)
    names = set(merged)
    for region, replacements in versions:
        names |= {each.name for each in set_by(region)}
        for nest in (each.legal.nest for each in replacements):
            targets = {
                statement.target for statement, _ in assignments(nest.body)
            } | nest.induction_variables
            outside = targets - nest.private
            names |= {each.name for each in outside if isinstance(each, Variable)}
    mirrors = {name: f"recognize_mirror{number}" for number, name in enumerate(sorted(names))}
    return Variables(mirrors, merged)


def _partial_sums(region: Region, analysis: FileAnalysis) -> dict[str, str]:
    """Accumulators that normalization has merged: assignments whose targets `prepare` changed."""
    pairs = zip(analysis.program.functions, analysis.written.functions, strict=True)
    written = next((old for new, old in pairs if new is region.function), None)
    if written is None:
        return {}
    span = region.loop.span
    before, after = _targets(split_small_arrays(written), span), _targets(region.function, span)
    inside = declared((region.loop,))
    changed = ((old, new) for old, new in zip(before, after, strict=True) if old != new)
    return {old.name: new.name for old, new in changed if old not in inside}


def _targets(function: Function, span: Span) -> Iterator[Variable]:
    inside = tuple(each for each in statements(function.body) if span.contains(each.span))
    for node in expressions(inside):
        match node:
            case Op(op, (Variable() as target, _)) if op in ASSIGNMENTS and node.type.is_floating:
                yield target
