"""Why the nest at a line is or is not rewritten, as a compiler would say it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from recognizer.errors import RecognizeError
from recognizer.ir.statements import Function, Repeat, statements
from recognizer.limits import TooComplex
from recognizer.near_miss import nearest
from recognizer.options import Options, Verdict
from recognizer.parallel import legality as sharing
from recognizer.reasoner.engine import Proof, engine
from recognizer.reasoner.facts import Facts
from recognizer.reasons import Refused
from recognizer.rewriting.choose import too_complex
from recognizer.rewriting.output import rewrite_file
from recognizer.survey import Survey


@dataclass(frozen=True)
class Note:
    text: str
    lines: tuple[int, ...]
    """The first is where it is said; the others are shown too."""


def explain(survey: Survey, line: int, goal: str | None, options: Options) -> list[Verdict | Note]:
    for skipped in survey.program.skipped:
        if skipped.file == survey.path and skipped.line <= line <= skipped.end_line:
            return [too_complex(skipped)]
    function, nest = _nest_at(survey, line)
    concept = engine().concept(goal) if goal else None
    options = replace(options, only=(f"{survey.path}:{line}",), concept=())
    verdicts = rewrite_file(survey, options, survey.program.names().functions, True).verdicts
    is_unmatched = all(each.code in ("no-match", "no-implementation") for each in verdicts)
    implemented = dict.fromkeys(name for name, _ in engine().implementations(options.target))
    wanted = [concept] if concept else [c for c in implemented if c not in engine().as_written]
    try:
        notes = list(_notes(survey, function, nest, wanted)) if concept or is_unmatched else []
    except (TooComplex, RecursionError):
        notes = [Note("it is too large to compare with the rules", (nest.span.line,))]
    return [*verdicts, *notes]


def _nest_at(survey: Survey, line: int) -> tuple[Function, Repeat]:
    own = [site[0] for site in survey.nests() if site[0][1].span.file == survey.path]
    for function, loop in own:
        if loop.span.line <= line <= loop.span.end_line:
            return function, loop
    starts = [loop.span.line for _, loop in own]
    closest = min(starts, key=lambda start: abs(start - line), default=None)
    hint = f"; the nearest starts on line {closest}" if closest else ""
    raise RecognizeError(f"{survey.path}:{line}: there is no loop here in this build{hint}")


def _notes(
    survey: Survey, function: Function, nest: Repeat, concepts: Sequence[str]
) -> Iterator[Note]:
    """An inner loop is a nest by itself too: to it, the counters around it are constants."""
    loops = [each for each in statements((nest,)) if isinstance(each, Repeat)] or [nest]
    readings = [(loop, f) for loop in loops for f in survey.facts_for(concepts[0], function, loop)]
    for loop, facts in readings if len(concepts) == 1 else ():
        if engine().prove(facts, concepts[0]):
            yield Note(f"this holds a {concepts[0]}", (loop.span.line,))
            return
    if concepts[0] in engine().as_written and (refusal := _objection(readings[0][1])):
        yield Note(f"it is no {concepts[0]}: {refusal.detail}", refusal.lines or (nest.span.line,))
    elif miss := nearest((facts for _, facts in readings), concepts):
        opening = "it is no" if len(concepts) == 1 else "the nearest concept is"
        part = f"whose {miss.rule}" if miss.rule != miss.concept else "which"
        text = f"{opening} {miss.concept}, {part} needs that {miss.condition}"
        yield Note(text, miss.lines or (nest.span.line,))


def _objection(facts: Facts) -> Refused | None:
    """What keeps threads from sharing the outermost loop."""
    try:
        loop = (facts.name_of(sharing.outermost(facts)),)
    except Refused as refusal:
        return refusal
    found = (
        w for c in sorted(engine().as_written) for w in engine().objections(facts, Proof(c, loop))
    )
    return next((sharing.objection(facts, why) for why in found), None)
