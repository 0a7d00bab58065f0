"""Whole files: the edits applied, the support code added, and the result parsed again."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from recognizer import frontend, markers
from recognizer import text as lexer
from recognizer.errors import RecognizeError, unknown_name
from recognizer.frontend.parse import ParseError
from recognizer.options import Options, Rewritten, Verdict
from recognizer.reasoner.engine import engine
from recognizer.reasons import Refused
from recognizer.rewriting import kernel_files
from recognizer.rewriting.choose import Chooser
from recognizer.rewriting.kernel_files import section
from recognizer.rewriting.selection import check_measured, place_of
from recognizer.rewriting.sites import Editor
from recognizer.rewriting.splicing import Spliced, earlier_units, native, spliced
from recognizer.survey import Survey
from recognizer.targets import load_target
from recognizer.toolchain import build_flags
from recognizer.transform.edit import Edit, KernelText
from recognizer.transform.support import Shield, Templates, Unit, templates_of

ASSUMPTIONS = ("no-alias", "well-conditioned", "in-bounds")


class _NeedsOwnFile(Exception):
    """The support code cannot follow the user's code."""


@dataclass(frozen=True)
class Done:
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


def check_options(options: Options) -> None:
    load_target(options.target)
    for assumption in options.assume - set(ASSUMPTIONS):
        raise unknown_name("assumption", assumption, ASSUMPTIONS)
    if options.ifdef is not None and not re.fullmatch(r"[A-Za-z_]\w*", options.ifdef, re.ASCII):
        raise RecognizeError(f"'{options.ifdef}' is not a macro name")
    for place in options.only:
        place_of(place)
    for goal in options.concept:
        engine().concept(goal)
    check_measured(options)


def rewrite_files(
    surveys: Sequence[Survey], options: Options, default_support: str, device_path: str
) -> Rewritten:
    taken = frozenset(name for survey in surveys for name in survey.program.names().functions)
    shared = options.support is not None or len(surveys) > 1
    done = {survey.path: rewrite_file(survey, options, taken, shared) for survey in surveys}
    return assemble(done, options, default_support, device_path)


def rewrite_file(survey: Survey, options: Options, taken: frozenset[str], shared: bool) -> Done:
    """`taken` names the project's functions. With `shared`, it has one support file."""
    return edit_file(survey, options, taken, shared)[0]


def edit_file(
    survey: Survey, options: Options, taken: frozenset[str], shared: bool
) -> tuple[Done, Sequence[Edit]]:
    """As `rewrite_file`, with the edits that were made, in order."""
    if options.matches and survey.digest not in options.matches.sources.values():
        raise RecognizeError(
            f"{survey.path}: the saved matches are not for this file as it is now, with its "
            "headers and these flags; run `recognize query` again"
        )
    templates = templates_of(options.target)
    writer = _Writer(survey, options, templates)
    chooser = Chooser(Editor(survey, options, templates, taken))
    try:
        done = writer.finish(chooser, shared or writer.was_separate)
    except _NeedsOwnFile:
        done = writer.finish(chooser, separate=True)
    calls = frozenset(templates.symbols(done.units))
    return replace(done, defines=survey.program.names().functions, calls=calls), writer.edits


def support_paths(beside: Path, stem: str) -> tuple[str, str]:
    """The usual places of the support file and of the kernels' file."""
    return str(beside.with_name(f"{stem}support.c")), str(beside.with_name(f"{stem}kernels.cu"))


def assemble(
    done: Mapping[str, Done], options: Options, default_support: str, device_path: str
) -> Rewritten:
    templates = templates_of(options.target)
    units = frozenset(unit for each in done.values() if each.is_separate for unit in each.units)
    path = options.support or default_support
    every = frozenset(unit for each in done.values() for unit in each.units)
    kernels = [kernel for each in done.values() for kernel in each.kernels]
    device = kernel_files.device_file(device_path, every, kernels, options, templates)
    return Rewritten(
        files={name: each.text for name, each in done.items()},
        support=(path, _support_file(path, units, options, templates)) if units else None,
        kernels=(device_path, device) if device else None,
        originals={name: each.original for name, each in done.items()},
        verdicts=tuple(verdict for each in done.values() for verdict in each.verdicts),
    )


def _support_file(
    path: str, units: frozenset[Unit], options: Options, templates: Templates
) -> bytes:
    """What an earlier run put there stays, since other files may call it."""
    old = frontend.read_source(path) if Path(path).exists() else b""
    earlier = markers.support(old, path)
    if old.strip() and earlier is None:
        raise RecognizeError(
            f"{path}: it exists and is no support file; name another with --support"
        )
    units |= earlier_units(earlier, options, path)
    code = templates.definitions(units, separate=True)
    new = lexer.encode(
        section(markers.begin("support", options.target, units, options.ifdef), code, options.ifdef)
    )
    return old[: earlier.start] + new + old[earlier.end :] if earlier else new


def errors_with(survey: Survey, texts: Mapping[str, bytes], options: Options) -> list[ParseError]:
    """What is wrong with a build if its file, and any of its headers, hold these texts."""
    defined = [f"-D{options.ifdef}"] if options.ifdef else []
    flags = [*survey.flags, *build_flags(load_target(options.target)).compile, *defined]
    return frontend.errors_in(survey.path, texts[survey.path], flags, texts)


class _Writer:
    def __init__(self, survey: Survey, options: Options, templates: Templates) -> None:
        self.edits: Sequence[Edit] = ()
        self._survey = survey
        self._options = options
        self._templates = templates
        self._lacks_headers = bool(build_flags(load_target(options.target)).missing)
        declared = markers.declarations(survey.raw, survey.path)
        is_header = frontend.is_header(survey.path)
        self.was_separate = is_header or (declared is not None and survey.support is None)

    def finish(self, chooser: Chooser, separate: bool) -> Done:
        """Edit, and withdraw any edit that turns out not to compile."""
        raw = self._survey.raw
        while True:
            choice = chooser.choose()
            self.edits = choice.edits
            if not choice.edits:
                return Done(raw, raw, choice.verdicts)
            new = self._edited(choice.edits, separate)
            whole = new.text if separate else new.text + self._definitions(new)
            errors = self._errors(new.text if self._lacks_headers else whole)
            if not errors:
                return Done(raw, whole, choice.verdicts, new.units, separate, new.kernels)
            if not separate and not self._errors(new.text):
                raise _NeedsOwnFile
            chooser.editor.rejected |= self._blamed(choice.edits, new.places, errors, separate)

    def _errors(self, text: bytes) -> list[ParseError]:
        return errors_with(self._survey, {self._survey.path: text}, self._options)

    def _blamed(
        self,
        edits: Sequence[Edit],
        places: Sequence[range],
        errors: list[ParseError],
        separate: bool,
    ) -> dict[int, Refused]:
        """The edits that hold an error, or else those that cause one elsewhere by themselves."""
        own = [error for error in errors if error.file == self._survey.path]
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
        return spliced(self._survey.path, self._survey.raw, edits, self._options, separate)

    def _definitions(self, new: Spliced) -> bytes:
        names, code = self._survey.program.names(), new.text
        shield = Shield(names.macros, names.defined, names.declared, self._survey.cxx)
        if not self._templates.can_shield(new.units, shield):
            raise _NeedsOwnFile
        begin = markers.begin("support", self._options.target, new.units, self._options.ifdef)
        body = self._templates.definitions(new.units, separate=False, shield=shield)
        gap = (
            "" if code.endswith((b"\n\n", b"\n\r\n")) else "\n" if code.endswith(b"\n") else "\n\n"
        )
        return native(gap + section(begin, body, self._options.ifdef), self._survey.raw)
