"""The loops and concepts to which the user has limited a rewrite."""

import re
from pathlib import Path

from recognizer.errors import RecognizeError
from recognizer.ir.statements import Function, Repeat, statements
from recognizer.matches import digest
from recognizer.measured import LEAST_SPEEDUP, Measured, Measurements
from recognizer.options import Options
from recognizer.reasoner.engine import engine
from recognizer.reasons import NOT_SELECTED, Refused
from recognizer.survey import Survey
from recognizer.transform.edit import Edit


def place_of(text: str) -> tuple[Path, int]:
    found = re.fullmatch(r"(.+):([1-9]\d*)", text)
    if not found:
        raise RecognizeError(f"'{text}' is not of the form FILE:LINE")
    if not Path(found[1]).is_file():
        raise RecognizeError(f"{found[1]}: No such file")
    return Path(found[1]).resolve(), int(found[2])


def check_measured(options: Options) -> None:
    """Other options would make other rewrites than those that were measured."""
    if (results := options.only_faster) is None:
        return
    given = {
        "target": ([results.target], [options.target]),
        "assume": (results.assume, options.assume),
        "prefer": (results.prefer, options.prefer),
        "concept": (results.concept, options.concept),
    }
    for name, (then, now) in given.items():
        if set(then) != set(now):
            words = " ".join(f"--{name} {each}" for each in then) or f"no --{name}"
            raise RecognizeError(f"the results were measured with {words}; give the same here")


def _measured(survey: Survey, results: Measurements) -> list[Measured]:
    """A file is known by its contents, so that the results serve in any folder."""
    known = {(Path(path).name, each) for path, each in results.sources.items()}
    alike = [path for path, each in results.sources.items() if each == digest([survey.raw])]
    changed = [survey.path] * (not alike) + [
        path
        for path, text in survey.program.texts.items()
        if path != survey.path
        and Path(path).name in dict(known)
        and (Path(path).name, digest([text])) not in known
    ]
    if changed:
        raise RecognizeError(
            f"{changed[0]}: the results are not for this file as it is now; "
            "run `recognize verify` again"
        )
    path = max(alike, key=lambda each: Path(each).resolve() == Path(survey.path).resolve())
    return [each for each in results.regions if each.file == path]


def _why_not_faster(region: Measured) -> str:
    if region.status != "verified":
        return f"its result was `{region.status}`: {region.detail}"
    if region.speedup is None:
        return "its guard never passed when it was measured"
    return f"its measured speed-up is {region.speedup:.2f}, below {LEAST_SPEEDUP}"


class Selection:
    def __init__(self, survey: Survey, options: Options) -> None:
        self._path = survey.path
        own = Path(survey.path).resolve()
        lines = {line for file, line in map(place_of, options.only) if file == own}
        self._lines = lines if options.only else None
        self._concepts = {engine().concept(goal) for goal in options.concept}
        self._measured = _measured(survey, options.only_faster) if options.only_faster else None

    def check_loop(self, function: Function, loop: Repeat) -> None:
        """A line selects the outermost loop around it, and so every loop in that."""
        if self._lines is None:
            return
        around = (
            each.span
            for each in statements(function.body)
            if isinstance(each, Repeat) and each.span.start <= loop.span.start < each.span.end
        )
        if loop.span.file != self._path or not any(
            span.line <= line <= span.end_line for span in around for line in self._lines
        ):
            raise Refused(NOT_SELECTED, "--only leaves it out", covers_inner_loops=True)

    def check_edit(self, edit: Edit) -> None:
        if self._concepts and not self._concepts.issuperset(edit.verdict.concepts):
            raise Refused(NOT_SELECTED, "--concept leaves it out")
        if self._measured is None:
            return
        # All edits within a region stay open to the choice, so it comes out as it did then.
        around = [r for r in self._measured if r.start <= edit.start and edit.end <= r.end]
        if not around:
            raise Refused(NOT_SELECTED, "it was not measured")
        if not around[0].is_faster:
            raise Refused("not-faster", _why_not_faster(around[0]), covers_inner_loops=True)
