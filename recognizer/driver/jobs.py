"""A query or a rewrite of a whole project. A file that fails is listed, and stops no other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from recognizer.base.files import display_path
from recognizer.base.limits import Skipped
from recognizer.base.matches import Match, Matches
from recognizer.base.options import Options, Rewritten, Verdict
from recognizer.driver.extent import Input, Project
from recognizer.driver.shared_files import Negotiation, View, views_of
from recognizer.driver.workers import Failure, Workers
from recognizer.ir.statements import Span
from recognizer.reasoner.engine import engine
from recognizer.reasoner.terms import Raw
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.recognition.listing import all_clauses
from recognizer.recognition.search import search
from recognizer.transform.codegen.edit import Edit
from recognizer.transform.rewrite.agreement import code_in
from recognizer.transform.rewrite.output import FileResult, edit_file

_R = TypeVar("_R")


@dataclass(frozen=True)
class Outcome:
    files: Mapping[str, FileResult]
    failures: tuple[Failure, ...]
    readers: Mapping[str, Input]
    """For each file, a build that reads it."""
    proposers: Mapping[tuple[str, int], Input]
    """For each edit to a file that several builds read, by its file and start, who made it."""
    project: Project

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for done in self.files.values() for verdict in done.verdicts]

    def rivals_of(self, result: Rewritten) -> list[str]:
        """A note for each support file besides those of the result."""
        added = [Path(each[0]).resolve() for each in (result.support, result.kernels) if each]
        return [
            f"{display_path(other)} may clash with {display_path(own)} if one program links both"
            for other in self.project.generated_files
            for own in added
            if other != own and other.suffix == own.suffix
        ]


@dataclass(frozen=True)
class _Query:
    goal: str

    def __call__(self, analysis: FileAnalysis) -> Matches:
        return search(analysis, engine().concept(self.goal))


@dataclass(frozen=True)
class _Facts:
    prefix: str

    def __call__(self, analysis: FileAnalysis) -> tuple[list[Raw], list[Skipped]]:
        return all_clauses(analysis, self.prefix)


@dataclass(frozen=True)
class Rewrite:
    """The job for one file. A subclass may give more than a `FileResult` holds."""

    options: Options
    taken: tuple[str, ...] = ()

    def __call__(self, analysis: FileAnalysis) -> FileResult:
        return self.with_edits(analysis)[0]

    def with_edits(self, analysis: FileAnalysis) -> tuple[FileResult, Sequence[Edit]]:
        return edit_file(analysis, self.options, self.taken, shared=True)


@dataclass(frozen=True)
class _Read:
    """What a build sees of the project's files, and what a job makes of its main file."""

    job: Rewrite | None

    def concerns(self, build: Input, function: Span) -> bool:
        return bool(self.job) and function.file == build.path

    def __call__(self, analysis: FileAnalysis) -> tuple[dict[str, View], FileResult | None]:
        return views_of(analysis), self.job(analysis.focused(analysis.path)) if self.job else None


def project_facts(
    inputs: Sequence[Input], workers: Workers
) -> tuple[list[Raw], list[Skipped], list[Failure]]:
    """Each build has atoms of its own."""
    jobs = {each: _Facts(f"f{number}_") for number, each in enumerate(inputs, 1)}
    found, failures = _by_file(workers.run_each(jobs))
    every = [each for results in found.values() for each in results]
    return [c for each, _ in every for c in each], [s for _, each in every for s in each], failures


def query_project(
    inputs: Sequence[Input], goal: str, workers: Workers
) -> tuple[Matches, list[Failure]]:
    found, failures = _by_file(workers.run(_Query(goal), inputs))
    every = [each for results in found.values() for each in results]
    matches = {
        (display_path(match.file), match.start_line, str(match.operands)): _renamed(match)
        for each in every
        for match in each.matches
    }
    sources = {path: digest for each in every for path, digest in each.sources.items()}
    skipped = {replace(s, file=display_path(s.file)): None for each in every for s in each.skipped}
    return Matches(tuple(matches.values()), sources, tuple(skipped)), failures


def _renamed(match: Match) -> Match:
    return replace(
        match, file=display_path(match.file), children=tuple(map(_renamed, match.children))
    )


def rewrite_project(
    project: Project, options: Options, workers: Workers, job: type[Rewrite] = Rewrite
) -> Outcome:
    with workers.kept() as kept:
        return _rewritten(project, job(options), kept)


def _rewritten(project: Project, job: Rewrite, workers: Workers) -> Outcome:
    read, defined = _read(project, job, workers)
    sound = {each: result for each, result in read.items() if not isinstance(result, Failure)}
    views = {each: seen for each, (seen, _) in sound.items()}
    builds, failures = _by_file({each: read[each] for each in project.inputs})
    files = {path: [done for _, done in found if done] for path, found in builds.items()}
    included = {file for each, seen in views.items() for file in seen if file != each.path}
    shared = {file for file in included if project.is_near(file)} - {f.file for f in failures}
    shared |= {path for path, all in files.items() if _differ(all)}
    settled = {path: all[0] for path, all in files.items()}
    changed = (path for path, done in settled.items() if done.text != done.original)
    unchecked = project.unchecked(views)
    shared |= set(filter(unchecked, changed))

    negotiation = Negotiation(views, job.options, workers)
    failures += negotiation.propose(sorted(shared))
    negotiation.keep_to(project, unchecked, defined)
    negotiation.review({path: done.text for path, done in settled.items() if path not in shared})
    for path in {each.file for each in failures} & settled.keys():
        del settled[path]
    readers = {file: each for each, seen in reversed(views.items()) for file in seen}
    every = settled | negotiation.results()
    return Outcome(every, tuple(failures), readers, negotiation.proposers, project)


def _read(
    project: Project, job: Rewrite, workers: Workers
) -> tuple[dict[Input, tuple[dict[str, View], FileResult | None] | Failure], frozenset[str]]:
    """The first look at each build, and the functions that the project defines."""
    jobs = dict.fromkeys(project.inputs, _Read(job))
    read = workers.run_each(jobs | dict.fromkeys(project.bystanders, _Read(None)))
    done = {each: found[1] for each, found in read.items() if isinstance(found, tuple) and found[1]}
    defined = frozenset(name for result in done.values() for name in result.defines)
    if clashing := [each for each, result in done.items() if result.calls & defined]:
        read |= workers.run(_Read(replace(job, taken=tuple(sorted(defined)))), clashing)
    return read, defined


def _differ(builds: Sequence[FileResult]) -> bool:
    first, *others = builds
    return any(code_in(each) != code_in(first) for each in others)


def _by_file(results: Mapping[Input, _R | Failure]) -> tuple[dict[str, list[_R]], list[Failure]]:
    """A file fails if any build of it does."""
    failures = {i.path: result for i, result in results.items() if isinstance(result, Failure)}
    found = defaultdict(list)
    for each, result in results.items():
        if each.path not in failures and not isinstance(result, Failure):
            found[each.path].append(result)
    return found, list(failures.values())
