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
from recognizer.rewriting.selection import place_of
from recognizer.rewriting.sites import Editor
from recognizer.survey import Survey
from recognizer.targets import load_target
from recognizer.toolchain import build_flags
from recognizer.transform.edit import Edit, KernelText
from recognizer.transform.layout import line_end
from recognizer.transform.support import Shield, Templates, Unit, templates_of

ASSUMPTIONS = ("no-alias", "well-conditioned", "in-bounds")
_BOM = b"\xef\xbb\xbf"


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
    units |= _earlier_units(earlier, options.target, path)
    code = templates.definitions(units, separate=True)
    new = lexer.encode(
        section(markers.begin("support", options.target, units), code, options.ifdef)
    )
    return old[: earlier.start] + new + old[earlier.end :] if earlier else new


def _earlier_units(support: markers.Support | None, target: str, path: str) -> frozenset[Unit]:
    if support and support.target != target:
        raise RecognizeError(f"{path}: it already holds code for the target {support.target}")
    return frozenset(Unit(*each) for each in (support.units if support else ()))


class _Writer:
    def __init__(self, survey: Survey, options: Options, templates: Templates) -> None:
        self.edits: Sequence[Edit] = ()
        self._survey = survey
        self._options = options
        self._templates = templates
        self._declared = markers.declarations(survey.raw, survey.path)
        self._build = build_flags(load_target(options.target))
        is_header = frontend.is_header(survey.path)
        self.was_separate = is_header or (self._declared is not None and survey.support is None)

    def finish(self, chooser: Chooser, separate: bool) -> Done:
        """Edit, and withdraw any edit that turns out not to compile."""
        survey = self._survey
        while True:
            choice = chooser.choose()
            self.edits = choice.edits
            if not choice.edits:
                return Done(survey.raw, survey.raw, choice.verdicts)
            units = frozenset(unit for edit in choice.edits for unit in edit.units)
            units |= _earlier_units(self._declared, self._options.target, survey.path)
            code, places = self._edited(choice.edits, units, separate)
            whole = code if separate else code + self._definitions(code, units)
            errors = self._errors(code if self._build.missing else whole)
            if not errors:
                kernels = _kernels(choice.edits)
                return Done(survey.raw, whole, choice.verdicts, units, separate, kernels)
            if not separate and not self._errors(code):
                raise _NeedsOwnFile
            chooser.editor.rejected |= self._blamed(choice.edits, places, errors, separate)

    def _errors(self, text: bytes) -> list[ParseError]:
        defined = [f"-D{self._options.ifdef}"] if self._options.ifdef else []
        flags = [*self._survey.flags, *self._build.compile, *defined]
        return frontend.errors_in(self._survey.path, text, flags)

    def _blamed(
        self, edits: Sequence[Edit], places: list[range], errors: list[ParseError], separate: bool
    ) -> dict[int, Refused]:
        """The edits that hold an error, or else those that cause one elsewhere by themselves."""
        own = [error for error in errors if error.file == self._survey.path]
        found = {e: [x for x in own if x.offset in at] for e, at in zip(edits, places, strict=True)}
        if not any(found.values()):
            earlier = _earlier_units(self._declared, self._options.target, self._survey.path)
            alone = {e: self._edited([e], e.units | earlier, separate)[0] for e in edits}
            found = {edit: self._errors(text) for edit, text in alone.items()}
        if not any(found.values()):
            first = errors[0]
            raise RecognizeError(f"{first.file}: the result would not compile: {first.message}")
        return {
            edit.loop_start: Refused("does-not-compile", f"with the new code, {caused[0].message}")
            for edit, caused in found.items()
            if caused
        }

    def _edited(
        self, edits: Sequence[Edit], units: frozenset[Unit], separate: bool
    ) -> tuple[bytes, list[range]]:
        """The file with its declarations and its edits, and where the edits have ended up."""
        raw, options = self._survey.raw, self._options
        begin = markers.begin("declarations", options.target, units)
        declared = section(begin, self._templates.declarations(units, separate), options.ifdef)
        declared += kernel_files.prototypes(_kernels(edits), options)
        start, end = (
            (self._declared.start, self._declared.end) if self._declared else (_top(raw),) * 2
        )
        text = raw[:start] + self._native(declared if self._declared else f"{declared}\n")
        places = []
        for edit in edits:
            text += raw[end : edit.start]
            places.append(range(len(text), len(text) + len(edit.text)))
            text, end = text + edit.text, edit.end
        old = self._survey.support
        text += raw[end : old.start] + raw[old.end :] if old else raw[end:]
        defined = kernel_files.definitions(_kernels(edits), options)
        gap = "\n" if defined and not text.endswith(b"\n") else ""
        return text + self._native(gap + defined), places

    def _definitions(self, code: bytes, units: frozenset[Unit]) -> bytes:
        names = self._survey.program.names()
        shield = Shield(names.macros, names.defined, names.declared, self._survey.cxx)
        if not self._templates.can_shield(units, shield):
            raise _NeedsOwnFile
        begin = markers.begin("support", self._options.target, units)
        body = self._templates.definitions(units, separate=False, shield=shield)
        gap = (
            "" if code.endswith((b"\n\n", b"\n\r\n")) else "\n" if code.endswith(b"\n") else "\n\n"
        )
        return self._native(gap + section(begin, body, self._options.ifdef))

    def _native(self, text: str) -> bytes:
        return lexer.encode(text.replace("\n", line_end(self._survey.raw)))


def _kernels(edits: Sequence[Edit]) -> tuple[KernelText, ...]:
    return tuple(kernel for edit in edits for kernel in edit.kernels)


def _top(raw: bytes) -> int:
    """Where declarations go: after a byte order mark, and after an opening comment set apart."""
    start = len(_BOM) if raw.startswith(_BOM) else 0
    first = lexer.skip_blank(raw, start)
    line_start = max(raw.rfind(b"\n", 0, first) + 1, start)
    apart = raw[first : first + 1] == b"#" or raw[:line_start].endswith((b"\n\n", b"\n\r\n"))
    return line_start if apart and not raw[line_start:first].strip() else start
