"""A query or a rewrite of a whole project. A file that fails is listed, and stops no other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from recognizer.files import shown
from recognizer.matches import Matches
from recognizer.options import Options, Rewritten, Verdict
from recognizer.project.inputs import Input
from recognizer.project.workers import Failure, Workers
from recognizer.reasoner.engine import engine
from recognizer.rewriting.output import Done, assemble, rewrite_file
from recognizer.search import search
from recognizer.survey import Survey
from recognizer.text import code_only

_R = TypeVar("_R")


@dataclass(frozen=True)
class Outcome:
    files: Mapping[str, Done]
    failures: tuple[Failure, ...]

    @property
    def verdicts(self) -> list[Verdict]:
        """A header's loops are told once, however many files include it."""
        found: dict[object, Verdict] = {}
        for path, done in self.files.items():
            for verdict in done.verdicts:
                file = shown(verdict.file)
                if file == path:
                    found[id(verdict)] = verdict
                elif verdict.concepts and file not in self.files:
                    found.setdefault((file, verdict.line), replace(verdict, file=file))
        return list(found.values())

    def rewritten(self, options: Options, folder: Path) -> Rewritten:
        """The support files lie in the folder."""
        beside = (shown(folder / f"recognize_{end}") for end in ("support.c", "kernels.cu"))
        return replace(assemble(self.files, options, *beside), verdicts=tuple(self.verdicts))


@dataclass(frozen=True)
class _Query:
    goal: str

    def __call__(self, survey: Survey) -> Matches:
        return search(survey, engine().concept(self.goal))


@dataclass(frozen=True)
class Rewrite:
    """The job for one file. A subclass may give more than a `Done` holds."""

    options: Options
    taken: tuple[str, ...] = ()

    def __repr__(self) -> str:
        options = replace(self.options, assume=frozenset())
        return repr((type(self).__name__, options, sorted(self.options.assume), self.taken))

    def __call__(self, survey: Survey) -> Done:
        taken = survey.program.names().functions.union(self.taken)
        return rewrite_file(survey, self.options, taken, shared=True)


def query_project(
    inputs: Sequence[Input], goal: str, workers: Workers
) -> tuple[Matches, list[Failure]]:
    found, failures = _by_file(workers.run(_Query(goal), inputs))
    every = [each for results in found.values() for each in results]
    matches = {
        (shown(match.file), match.start_line, str(match.operands)): match
        for each in every
        for match in each.matches
    }
    sources = {path: digest for each in every for path, digest in each.sources.items()}
    skipped = {replace(s, file=shown(s.file)): None for each in every for s in each.skipped}
    return Matches(tuple(matches.values()), sources, tuple(skipped)), failures


def rewrite_project(
    inputs: Sequence[Input], options: Options, workers: Workers, job: type[Rewrite] = Rewrite
) -> Outcome:
    results = workers.run(job(options), inputs)
    done = {each: result for each, result in results.items() if isinstance(result, Done)}
    defined = frozenset(name for result in done.values() for name in result.defines)
    if clashing := [each for each, result in done.items() if result.calls & defined]:
        results |= workers.run(job(options, tuple(sorted(defined))), clashing)
    found, failures = _by_file(results)
    for path in [path for path, all in found.items() if len(set(map(_code, all))) > 1]:
        failures.append(Failure(path, "it is built in several ways, which need different edits"))
        del found[path]
    return Outcome({path: all[0] for path, all in found.items()}, tuple(failures))


def _code(done: Done) -> object:
    """A comment names one build's routine, where the code may serve several."""
    return tuple(code_only(done.text).split()), done.units, done.kernels


def _by_file(results: Mapping[Input, _R | Failure]) -> tuple[dict[str, list[_R]], list[Failure]]:
    """A file fails if any build of it does."""
    failures = {i.path: result for i, result in results.items() if isinstance(result, Failure)}
    found = defaultdict(list)
    for each, result in results.items():
        if each.path not in failures and not isinstance(result, Failure):
            found[each.path].append(result)
    return found, list(failures.values())
