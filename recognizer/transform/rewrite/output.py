"""One whole file: the edits applied, the support code added, and the result read again."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from recognizer import frontend
from recognizer.base.errors import RecognizeError
from recognizer.base.options import Options, Verdict
from recognizer.base.reasons import Refused
from recognizer.frontend import lexer, markers
from recognizer.frontend.parse import ParseError
from recognizer.frontend.reparse import Reparsed
from recognizer.frontend.unused import unused_in
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags
from recognizer.transform.codegen.edit import Edit
from recognizer.transform.codegen.replacement import KernelText
from recognizer.transform.rewrite.choose import Choice, Chooser
from recognizer.transform.rewrite.editor import Editor
from recognizer.transform.rewrite.regions.edit_uses import use_of
from recognizer.transform.rewrite.regions.plan import EditUse, FilePlan
from recognizer.transform.rewrite.relowering import Relowering
from recognizer.transform.rewrite.splicing import Spliced, defining, include_guard, native, spliced
from recognizer.transform.rewrite.surroundings import (
    in_scope,
    leaves_a_pragma_on,
    left_by_flags,
    support_error,
)
from recognizer.transform.rewrite.workload import Workload
from recognizer.transform.support.shield import Shield
from recognizer.transform.support.templates import Templates, Unit, templates_of


class _NeedsOwnFile(Exception):
    """The support code cannot follow the user's code."""


@dataclass(frozen=True)
class FileResult:
    """One file's part of a rewrite."""

    original: bytes
    text: bytes
    verdicts: tuple[Verdict, ...]
    units: frozenset[Unit] = frozenset()
    is_separate: bool = False
    """Whether the support file must define the units."""
    kernels: tuple[KernelText, ...] = ()
    defines: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    """The library's functions, which no other file may define."""
    joins: str | None = None
    """The support file that serves a header of this file, and so must serve the file too."""
    workloads: tuple[Workload, ...] = ()
    shield: Shield = field(default_factory=Shield)
    """What the flags of this file's builds may put in scope in the support file."""
    uses: tuple[EditUse, ...] = ()
    """For planning device data regions, if the target has them."""
    follows_plan: bool = False


def rewrite_file(
    analysis: FileAnalysis, options: Options, taken: Iterable[str] = (), shared: bool = True
) -> FileResult:
    """`taken` names the other files' functions. With `shared`, all have one support file."""
    return edit_file(analysis, options, taken, shared)[0]


def edit_file(
    analysis: FileAnalysis,
    options: Options,
    taken: Iterable[str],
    shared: bool,
    plan: FilePlan | None = None,
) -> tuple[FileResult, Sequence[Edit]]:
    """As `rewrite_file`, with the edits that were made, in order."""
    if options.matches and analysis.digest not in options.matches.sources.values():
        raise RecognizeError(
            f"{analysis.path}: the saved matches are not for this file as it is now, with its "
            "headers and these flags; run `recognize query` again"
        )
    _check_ifdef(analysis, options.ifdef)
    templates = templates_of(options.target)
    writer = _Writer(analysis, options, templates)
    joins = _headers_support(analysis)
    separate = shared or writer.was_separate or bool(joins)
    chooser = Chooser(Editor(analysis, options, taken, is_lone=not separate, plan=plan))
    try:
        done = writer.finish(chooser, separate)
    except _NeedsOwnFile:
        done = writer.finish(chooser, separate=True)
    calls = frozenset(templates.symbols(done.units))
    choice = writer.choice
    done = replace(
        done, workloads=chooser.editor.workloads(choice.edits), follows_plan=choice.follows_plan
    )
    if chooser.editor.has_data_regions and not plan:
        alternatives = (
            use_of(each, chooser.editor, is_alternative=True) for each in choice.alternatives
        )
        done = replace(
            done, uses=(*(use_of(each, chooser.editor) for each in choice.edits), *alternatives)
        )
    defines, shield = analysis.program.names().symbols, left_by_flags(analysis)
    return replace(done, defines=defines, calls=calls, joins=joins, shield=shield), choice.edits


def _headers_support(analysis: FileAnalysis) -> str | None:
    for path, text in analysis.program.texts.items():
        if path != analysis.path and (found := markers.declarations(text, path)) and found.header:
            return markers.support_of(Path(path).parent / found.header)
    return None


def _check_ifdef(analysis: FileAnalysis, name: str | None) -> None:
    """A configuration header also speaks of a macro that it leaves undefined, in a comment."""
    for path, text in analysis.program.texts.items() if name else ():
        if re.search(rf"#\s*(define|undef)\s+{name}\b".encode(), text):
            raise RecognizeError(
                f"{path}: it sets {name}, which the support code would not see; "
                "give --ifdef a macro that the build sets with -D"
            )


def errors_with(
    analysis: FileAnalysis, texts: Mapping[str, bytes], options: Options
) -> list[ParseError]:
    """What is wrong with a build if its file, and any of its headers, hold these texts."""
    return frontend.errors_in(
        analysis.path, texts[analysis.path], _build_flags(analysis, options), texts
    )


def _build_flags(analysis: FileAnalysis, options: Options) -> list[str]:
    return [*analysis.flags, *build_flags(load_target(options.target)).compile, *defining(options)]


class _Writer:
    def __init__(self, analysis: FileAnalysis, options: Options, templates: Templates) -> None:
        self.choice = Choice()
        self._analysis = analysis
        self._options = options
        self._templates = templates
        self._lacks_headers = bool(build_flags(load_target(options.target)).missing)
        is_header = frontend.is_header(analysis.path) or bool(include_guard(analysis.raw))
        self.was_separate = is_header or bool(analysis.declarations and not analysis.support)

    def finish(self, chooser: Chooser, separate: bool) -> FileResult:
        """Edit, and withdraw any edit that turns out not to compile, or to mean something else."""
        raw = self._analysis.raw
        while True:
            choice = self.choice = chooser.choose()
            if not choice.edits:
                return FileResult(raw, raw, choice.verdicts)
            new = self._edited(choice.edits, separate)
            whole = new.text if separate or not new.units else new.text + self._definitions(new)
            parsed = self._parsed(new.text if self._lacks_headers else whole)
            errors = parsed.errors
            if not errors and (misread := self._misread(choice.edits, new, parsed)):
                chooser.editor.rejected |= misread
                continue
            if not errors and (unserved := self._unserved(choice.edits, new.units)):
                chooser.editor.rejected |= unserved
                continue
            if not errors and (needed := self._last_users(choice.edits, whole)):
                chooser.editor.kept |= needed
                continue
            if not errors:
                return FileResult(raw, whole, choice.verdicts, new.units, separate, new.kernels)
            if not separate and not self._errors(new.text):
                raise _NeedsOwnFile
            chooser.editor.rejected |= self._blamed(choice.edits, new.places, errors, separate)

    def _unserved(self, edits: Sequence[Edit], units: frozenset[Unit]) -> dict[int, Refused]:
        """The edits whose support code would not compile with this build's include folders."""
        templates, error = self._templates, partial(support_error, self._analysis, self._templates)
        if self._lacks_headers or not error(units):
            return {}
        found = ((e, error(e.units | templates.declaring(lexer.decode(e.text)))) for e in edits)
        return {
            edit.loop_start: Refused("does-not-compile", f"in the support code, {message}")
            for edit, message in found
            if message
        }

    def _last_users(self, edits: Sequence[Edit], text: bytes) -> set[int]:
        """The loops without which a name becomes unused, so that `-Werror` stops the build."""
        path, raw = self._analysis.path, self._analysis.raw
        dropped = [edit for edit in edits if edit.drops_original]
        flags = _build_flags(self._analysis, self._options)
        unused = dropped and unused_in(path, text, flags)
        if not unused or not (new := unused - unused_in(path, raw, flags)):
            return set()
        names = {name for warning in new for name in re.findall(r"'(\w+)", warning)}
        naming = [e for e in dropped if names & {*lexer.identifiers(raw[e.start : e.end])}]
        # A macro, an operator or another helper may hide the use.
        return {edit.loop_start for edit in naming or dropped}

    def _parsed(self, text: bytes) -> Reparsed:
        return Reparsed(self._analysis.path, text, _build_flags(self._analysis, self._options))

    def _errors(self, text: bytes) -> list[ParseError]:
        return self._parsed(text).errors

    def _misread(self, edits: Sequence[Edit], new: Spliced, parsed: Reparsed) -> dict[int, Refused]:
        """The edits that the compiler would read otherwise than they were meant."""
        check = Relowering(self._analysis.program, new, parsed)
        found = ((e, check.refusal(e, at)) for e, at in zip(edits, new.places, strict=True))
        return {edit.loop_start: refusal for edit, refusal in found if refusal}

    def _blamed(
        self,
        edits: Sequence[Edit],
        places: Sequence[range],
        errors: list[ParseError],
        separate: bool,
    ) -> dict[int, Refused]:
        """The edits that hold an error, or else those that cause one elsewhere by themselves."""
        own = [error for error in errors if error.file == self._analysis.path]
        found = {e: [x for x in own if x.offset in at] for e, at in zip(edits, places, strict=True)}
        if not any(found.values()):
            found = {edit: self._errors(self._edited([edit], separate).text) for edit in edits}
        if not any(found.values()):
            first = errors[0]
            raise RecognizeError(f"{first.file}: the result would not compile: {first.message}")
        return {
            edit.loop_start: Refused("does-not-compile", f"with the new code, {caused[0].message}")
            for edit, caused in found.items()
            if caused
        }

    def _edited(self, edits: Sequence[Edit], separate: bool) -> Spliced:
        analysis = self._analysis
        return spliced(analysis.path, analysis.raw, edits, self._options, separate, analysis.cxx)

    def _definitions(self, new: Spliced) -> bytes:
        shield, code = in_scope(self._analysis), new.text
        is_changed = leaves_a_pragma_on(self._analysis)
        if is_changed or not self._templates.can_shield(new.units, shield, new.code):
            raise _NeedsOwnFile
        begin = markers.begin("support", self._options.target, new.units, self._options.ifdef)
        body = self._templates.definitions(new.units, False, shield, new.code)
        gap = (
            "" if code.endswith((b"\n\n", b"\n\r\n")) else "\n" if code.endswith(b"\n") else "\n\n"
        )
        return native(gap + markers.section(begin, body, self._options.ifdef), self._analysis.raw)
