"""What a file that holds its own support code can do without, on the evidence of its text."""

import re
from codecs import BOM_UTF8
from functools import cached_property

from recognizer import frontend
from recognizer.frontend import lexer
from recognizer.frontend.flags import is_fast_math
from recognizer.frontend.pragmas import may_use_openmp
from recognizer.frontend.system_names import declared_in_headers, names_in_headers
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.legality.region import File, Region
from recognizer.transform.legality.text_checks import reads_errno
from recognizer.transform.support.templates import Templates, Unit

HEADER = Unit("header", "")
_THREADS = Unit("pragma", "")
_SIGNALS = re.compile(r"signal(fd)?|sig(action|procmask|suspend|\w*wait\w*)|pthread_sigmask")
# A compiler may refuse to inline a function into one that is built for another processor.
_OTHER_PROCESSOR = re.compile(rb"\b(__)?target(_clones|__)?\s*\(")


class LoneFile:
    def __init__(self, analysis: FileAnalysis, file: File, templates: Templates) -> None:
        self._analysis, self._file, self._templates = analysis, file, templates

    def needs_no_protection(self, region: Region) -> bool:
        """Whether the program would not notice a library's errno, nor its threads taking signals.

        One that sets the rounding mode gets no calls at all.
        """
        return self._is_ordinary and not reads_errno(region)

    @property
    def is_fast_math(self) -> bool:
        return is_fast_math(self._analysis.flags)

    @cached_property
    def has_threads(self) -> bool:
        """Whether OpenMP's threads may compete with the library's."""
        is_enabled = any(each.startswith("-fopenmp") for each in self._analysis.flags)
        return is_enabled or self._templates.has(_THREADS) or any(map(may_use_openmp, self._codes))

    @cached_property
    def can_include_header(self) -> bool:
        """Whether the library's header can come first in the file, and change nothing in it."""
        analysis, templates = self._analysis, self._templates
        if not templates.has(HEADER) or analysis.declarations:
            return False
        claims = re.compile(templates.value(HEADER, "claims"))
        if any(map(claims.fullmatch, self._file.project_identifiers)):
            return False
        # With the user's flags alone, since a later run must parse the result with them.
        include, flags = templates.preamble([HEADER]), (*analysis.flags, "-Werror=macro-redefined")
        mentioned = names_in_headers(include, flags, analysis.cxx)
        if mentioned is None or any(name.lower() in mentioned for name in self._tested_macros()):
            return False
        # A shared name may be no error here, but an overload, or an error only in another build.
        names = analysis.program.names()
        own = (self._file.project_identifiers - names.of_system()) | names.all_defined
        if own & declared_in_headers(include, flags, analysis.cxx):
            return False
        text = lexer.encode(include) + analysis.raw.removeprefix(BOM_UTF8)
        return not frontend.errors_in(analysis.path, text, flags)

    @cached_property
    def _codes(self) -> list[bytes]:
        return list(map(lexer.code_only, self._analysis.program.texts.values()))

    @cached_property
    def _is_ordinary(self) -> bool:
        handles_signals = any(map(_SIGNALS.fullmatch, self._file.project_identifiers))
        return not handles_signals and not any(map(_OTHER_PROCESSOR.search, self._codes))

    def _tested_macros(self) -> set[str]:
        """Those in any #if. A header that mentions one may define it, or be broken by a -D."""
        tests = (d for code in self._codes for d in lexer.directives(code) if "if" in d.keyword)
        names = {name for each in tests for name in lexer.identifiers(lexer.encode(each.argument))}
        return {name for name in names if name != "defined" and not name.startswith("__")}
