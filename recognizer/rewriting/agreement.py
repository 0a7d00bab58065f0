"""Edits to a file that several builds read. One build proposes them, and every build may object."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from recognizer import markers
from recognizer.ir.statements import Repeat, statements
from recognizer.options import Options, Verdict
from recognizer.reasons import Refused
from recognizer.rewriting.choose import Choice, Chooser
from recognizer.rewriting.output import Done, errors_with
from recognizer.rewriting.sites import Editor
from recognizer.rewriting.splicing import spliced
from recognizer.survey import Survey
from recognizer.text import code_only
from recognizer.transform.edit import Edit


@dataclass(frozen=True)
class Proposal:
    original: bytes
    edits: tuple[Edit, ...]
    refusals: tuple[Verdict, ...]


def lone_choice(survey: Survey, options: Options) -> Choice:
    """Each edit stands by itself, so none is part of a hold."""
    editor = Editor(survey, options)
    loops = Counter((loop.span.start, instance) for instance, loop in _loops(survey))
    again = Refused("builds-differ", "one file includes it several times", covers_inner_loops=True)
    editor.rejected |= {start: again for (start, _), count in loops.items() if count > 1}
    return Chooser(editor).choose(holds=False)


def propose(survey: Survey, options: Options) -> Proposal:
    choice = lone_choice(survey, options)
    told = {replace(each, work=0): each for each in choice.verdicts}
    edits = (
        replace(each, verdict=told[each.verdict], hold=None, streams=frozenset(), versions=())
        for each in choice.edits
    )
    refusals = (each for each in choice.verdicts if each.status == "refused")
    return Proposal(survey.raw, tuple(edits), tuple(refusals))


def disputed(survey: Survey, edits: Sequence[Edit], options: Options) -> list[Edit]:
    """The edits that this build would not make."""
    survey = survey.around(survey.path, [edit.start for edit in edits])
    own = {(each.start, each.end): each for each in propose(survey, options).edits}
    return [each for each in edits if not _agrees(survey, each, own.get((each.start, each.end)))]


def _agrees(survey: Survey, edit: Edit, own: Edit | None) -> bool:
    if own and code_in(own) == code_in(edit):
        return True
    readings = [instance for instance, loop in _loops(survey) if loop.span.start == edit.loop_start]
    if not readings:
        unread = survey.program.inactive(survey.path)
        return any(start <= edit.start and edit.end <= end for start, end in unread)
    # The code for an instance that this build lacks is never compiled in it.
    ours, theirs = dict(own.instances if own else ()), dict(edit.instances)
    same = all(ours.get(each) == theirs[each] for each in theirs if each in readings)
    return bool(theirs) and same and None not in readings and len(set(readings)) == len(readings)


def code_in(result: Edit | Done) -> object:
    """What builds must agree on. A comment names one build's routine, so it does not count."""
    return code_only(result.text).split(), result.units, result.kernels


def _loops(survey: Survey) -> Iterator[tuple[str | None, Repeat]]:
    for function in (f for f in survey.program.functions if f.span.file == survey.path):
        found = (each for each in statements(function.body) if isinstance(each, Repeat))
        yield from ((function.instance, loop) for loop in found)


def uncompiled(
    survey: Survey, text: bytes, edits: Mapping[str, Sequence[Edit]], options: Options
) -> dict[tuple[str, int], str]:
    """The error that each edit causes in this build, by its file and start.

    `text` is the main file's, unless that too is among those edited.
    """

    def errors(files: Sequence[str]) -> dict[tuple[str, int], str]:
        new = {
            file: spliced(file, _read(survey, file), edits[file], options, separate=True)
            for file in files
        }
        texts = {survey.path: text} | {file: each.text for file, each in new.items()}
        found = errors_with(survey, texts, options)
        placed = {
            (file, edit.start): error.message
            for file, each in new.items()
            for edit, place in zip(edits[file], each.places, strict=True)
            for error in reversed(found)
            if error.file == file and error.offset in place
        }
        if placed or not found:
            return placed
        alone = {k: v for file in files if len(files) > 1 for k, v in errors([file]).items()}
        return alone or {(f, edit.start): found[0].message for f in files for edit in edits[f]}

    return errors(list(edits))


def _read(survey: Survey, file: str) -> bytes:
    return survey.raw if file == survey.path else survey.program.texts[file]


def is_generated(survey: Survey, file: str) -> bool:
    """Whether an included file holds support code, whose loops are not the user's."""
    return file != survey.path and markers.support(survey.program.texts[file], file) is not None
