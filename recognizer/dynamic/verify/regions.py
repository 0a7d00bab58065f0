"""The text that puts a rewritten region on trial against its original."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from recognizer import frontend
from recognizer.base.digests import digest
from recognizer.base.files import display_path
from recognizer.base.options import Verdict
from recognizer.base.reasons import Refused
from recognizer.dynamic.verify.records import MOST_REASONS
from recognizer.dynamic.verify.trace import Places, Tracer
from recognizer.dynamic.verify.variables import variables_of
from recognizer.frontend import lexer
from recognizer.ir.nest import is_append, nodes
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.transform.codegen.dispatch import dispatched
from recognizer.transform.codegen.edit import Edit
from recognizer.transform.codegen.guards import NO_MEMORY, OTHER_INSTANCE
from recognizer.transform.codegen.printer import Layout, print_code
from recognizer.transform.codegen.replacement import Replacement, Test
from recognizer.transform.codegen.row_tables import table_declarations
from recognizer.transform.codegen.statements import as_expression
from recognizer.transform.codegen.tree import ORIGINAL, If
from recognizer.transform.legality.parallel_loops import Parallel
from recognizer.transform.legality.region import Region
from recognizer.transform.support.templates import Templates, Unit

REGION = Unit("verify/region", "")
_LABEL = re.compile(rb"(?<=[;{}])\s*(?!(?:case|default)\b)(\w+)\s*:(?!:)")


@dataclass(frozen=True)
class CheckedRegion:
    """A region's text on trial, and what is needed to read its record."""

    number: int
    start: int
    end: int
    verdict: Verdict
    replacement: bytes
    """The text that `transform` gives it."""
    text: bytes = b""
    reasons: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    obstacle: str | None = None
    """Why it cannot be tried."""


class Writer:
    def __init__(self, edit: Edit, analysis: FileAnalysis, templates: Templates) -> None:
        self._edit, self._analysis, self._templates = edit, analysis, templates
        self._region = edit.versions[0][0]
        verdict = replace(edit.verdict, file=display_path(analysis.path))
        number = int(digest([os.fsencode(f"{verdict.file}:{edit.start}")])[:15], 16)
        self._trial = CheckedRegion(number, edit.start, edit.end, verdict, edit.text)
        is_template = bool(self._region.function.instance)
        self._reasons = [OTHER_INSTANCE if is_template else NO_MEMORY]
        self._places = Places()

    def tried(self) -> CheckedRegion:
        nests = (each.legal.nest for _, versions in self._edit.versions for each in versions)
        if any(is_append(node) for nest in nests for node, _ in nodes(nest.body)):
            return self.untried("it appends to a vector")
        variables = variables_of(self._edit.versions, self._analysis)
        try:
            traces = {
                region.function.instance or "": [
                    self._traced(each, region, dict(variables.mirrors)) for each in versions
                ]
                for region, versions in self._edit.versions
            }
        except Refused as refusal:
            return self.untried(refusal.detail)
        trace = dispatched(traces, frontend.has_cxx17(self._analysis.flags))
        text = self._text(
            "call",
            trace=print_code(trace),
            replacement=self._statement(self._edit.text),
            kernels=[each.name for each in self._edit.kernels],
            **vars(variables),
        )
        reasons, places = tuple(self._reasons), tuple(self._places.names)
        return replace(self._trial, text=text, reasons=reasons, places=places)

    def untried(self, obstacle: str) -> CheckedRegion:
        return replace(self._trial, text=self._text("untried"), obstacle=obstacle)

    def _traced(self, version: Replacement, region: Region, mirrors: dict[str, str]) -> Replacement:
        """The guard, less any test that commits to the work, and then the trace."""
        is_proved = self._edit.verdict.status == "proved"
        tests = [] if is_proved else [p for each in version.tests for p in each.parts or [each]]
        last = next((each for each in tests if each.commits), None)
        launch = self._reason(last) if last and self._edit.kernels else 0
        escaping = self._analysis.liveness(region.function).escaping
        trace = Tracer(version.legal.nest, region, mirrors, escaping, self._places).text()
        is_loop = isinstance(version.legal, Parallel)
        return replace(
            version,
            tests=tuple(self._noted(tests)),
            body=[If(f"recognize_trial_passed({launch})", trace)],
            finish=(),
            prelude=version.prelude if is_loop else table_declarations(version.legal),
        )

    def _noted(self, tests: Sequence[Test]) -> Iterator[Test]:
        for position, test in enumerate(tests):
            if not test.commits:
                arguments = f"{position}, {self._reason(test)}, !!({test.text})"
                yield replace(test, text=f"recognize_trial_test({arguments})")

    def _reason(self, test: Test) -> int:
        reason = test.otherwise
        if reason not in self._reasons and len(self._reasons) < MOST_REASONS:
            self._reasons.append(reason)
        return self._reasons.index(reason) if reason in self._reasons else 0

    def _statement(self, text: bytes) -> str:
        """One copy of the region, with labels of its own."""
        if result := self._region.loop.result:
            return f"{result.name} = {lexer.decode(text)};"
        labels = b", ".join(dict.fromkeys(_LABEL.findall(lexer.code_only(text))))
        return lexer.decode(b"{ __label__ %s;\n%s\n}" % (labels, text) if labels else text)

    def _text(self, form: str, **values: object) -> bytes:
        original = self._statement(self._analysis.raw[self._edit.start : self._edit.end])
        values |= {"number": self._trial.number, "original": original}
        text = self._templates.part(REGION, form, values) or ""
        if result := self._region.loop.result:
            text = print_code([as_expression(result, [ORIGINAL])], Layout(step="", original=[text]))
        return lexer.encode(f"{text}\n#line {self._region.file.line(self._edit.end)}\n")
