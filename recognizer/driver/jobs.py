"""The driver: the facts, a query or a rewrite of a project, which may be of one file.

In worker processes, a file that fails is listed and stops no other.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from recognizer.base.files import display_path
from recognizer.base.limits import Skipped
from recognizer.base.matches import Match, Matches
from recognizer.base.options import Options, Rewritten, Verdict
from recognizer.base.reasons import Refused
from recognizer.driver.agreement import code_in
from recognizer.driver.choice import Again, chosen, revised
from recognizer.driver.project import Input, Project
from recognizer.driver.pure_lists import with_pure_lists
from recognizer.driver.regions import planned
from recognizer.driver.shared_files import Negotiation, View, views_of
from recognizer.driver.workers import Failure, Workers
from recognizer.frontend import markers
from recognizer.ir.outline import BuildOutline
from recognizer.ir.statements import Span
from recognizer.ir.summary import Summary
from recognizer.reasoner.engine import engine
from recognizer.reasoner.terms import Raw
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.recognition.listing import all_clauses
from recognizer.recognition.search import search
from recognizer.transform.codegen.edit import Edit
from recognizer.transform.rewrite.editor import has_data_regions
from recognizer.transform.rewrite.output import FileResult, edit_file
from recognizer.transform.rewrite.payoff import Scope, is_judged, passed_over
from recognizer.transform.rewrite.regions.plan import FilePlan, LoopTransfers

_R = TypeVar("_R")
_NO_REGIONS = "it would not compile with device data regions, so its data moves at each call"


@dataclass(frozen=True)
class Outcome:
    files: Mapping[str, FileResult]
    failures: tuple[Failure, ...]
    readers: Mapping[str, Input]
    """For each file, a build that reads it."""
    proposers: Mapping[tuple[str, int], Input]
    """For each edit to a file that several builds read, by its file and start, who made it."""
    project: Project
    transfers: tuple[LoopTransfers, ...] = ()
    notes: tuple[str, ...] = ()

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


def _query(goal: str, analysis: FileAnalysis) -> Matches:
    return search(analysis, engine().concept(goal))


@dataclass(frozen=True)
class Rewrite:
    """The job for one file. A subclass may give more than a `FileResult` holds."""

    options: Options
    taken: tuple[str, ...] = ()
    """The functions that the project's other files define."""
    is_alone: bool = False
    """Whether no other file is concerned, so that this one may hold its own support code."""
    plan: FilePlan | None = None

    def __call__(self, analysis: FileAnalysis) -> FileResult:
        return self.with_edits(analysis)[0]

    def with_edits(self, analysis: FileAnalysis) -> tuple[FileResult, Sequence[Edit]]:
        shared = not self.is_alone or self.options.support is not None
        return edit_file(analysis, self.options, self.taken, shared, self.plan)


@dataclass(frozen=True)
class _Seen:
    """What a build sees of the project's files, and what a job makes of its main file."""

    views: dict[str, View]
    done: FileResult | None = None
    summaries: tuple[Summary, ...] = ()
    outline: BuildOutline | None = None


@dataclass(frozen=True)
class _Read:
    job: Rewrite | None

    def concerns(self, build: Input, function: Span) -> bool:
        return bool(self.job) and function.file == build.path

    def __call__(self, analysis: FileAnalysis) -> _Seen:
        if self.job is None:
            return _Seen(views_of(analysis))
        # A file that is alone gives the verdicts on its headers' loops too.
        done = self.job(analysis if self.job.is_alone else analysis.focused(analysis.path))
        is_wanted = done.workloads if self.job.is_alone else is_judged(self.job.options)
        summaries = analysis.program.summaries() if is_wanted else ()
        may_hold = done.uses if self.job.is_alone else has_data_regions(self.job.options)
        return _Seen(
            views_of(analysis), done, summaries, analysis.program.outline() if may_hold else None
        )


def project_facts(
    inputs: Sequence[Input], workers: Workers
) -> tuple[list[Raw], list[Skipped], list[Failure]]:
    """Each build has atoms of its own."""
    prefixes = {each: f"f{number}_" * (len(inputs) > 1) for number, each in enumerate(inputs, 1)}
    jobs = {each: partial(all_clauses, prefix=prefix) for each, prefix in prefixes.items()}
    found, failures = _by_file(workers.run_each(jobs))
    every = [each for results in found.values() for each in results]
    return [c for each, _ in every for c in each], [s for _, each in every for s in each], failures


def query_project(
    inputs: Sequence[Input], goal: str, workers: Workers
) -> tuple[Matches, list[Failure]]:
    found, failures = _by_file(workers.run(partial(_query, goal), inputs))
    every = [each for results in found.values() for each in results]
    name_of = _namer(inputs)
    matches, known = list[Match](), set[object]()
    for each in every:  # each build that includes a header finds its matches again
        own = [_renamed(match, name_of) for match in each.matches]
        matches += (match for match in own if _identity(match) not in known)
        known.update(map(_identity, own))
    sources = {path: digest for each in every for path, digest in each.sources.items()}
    skipped = {replace(s, file=name_of(s.file)): None for each in every for s in each.skipped}
    return Matches(tuple(matches), sources, tuple(skipped)), failures


def _identity(match: Match) -> tuple[str, int, str]:
    return match.file, match.start_line, str(match.operands)


def _renamed(match: Match, name_of: Callable[[str], str]) -> Match:
    children = tuple(_renamed(each, name_of) for each in match.children)
    return replace(match, file=name_of(match.file), children=children)


def _namer(inputs: Sequence[Input]) -> Callable[[str], str]:
    """Gives each file one name, which for an input is the name that it was given by."""
    given = {display_path(each.path): each.path for each in inputs}
    return cache(lambda file: given.get(name := display_path(file), name))


def rewrite_project(
    project: Project, options: Options, workers: Workers, job: type[Rewrite] = Rewrite
) -> Outcome:
    with workers.kept() as kept:
        return _rewritten(project, job(options, is_alone=project.is_alone), kept)


def _rewritten(project: Project, job: Rewrite, workers: Workers) -> Outcome:
    read, defined = _read(project, job, workers)
    sound = {each: result for each, result in read.items() if not isinstance(result, Failure)}
    views = {each: seen.views for each, seen in sound.items()}
    included = {
        file for each, seen in views.items() for file in seen.keys() - {display_path(each.path)}
    }
    if project.guesser:  # a source that parses only where it is included is a header
        own = (b for b in project.inputs if b in sound or display_path(b.path) not in included)
        project = replace(project, inputs=tuple(own))
    builds, failures = _by_file({each: read[each] for each in project.inputs})
    files = {
        display_path(path): [seen.done for seen in found if seen.done]
        for path, found in builds.items()
    }
    shared = set() if project.is_alone else set(filter(project.is_near, included))
    shared -= {each.file for each in failures}
    shared |= {path for path, all in files.items() if _differ(all)}
    settled = {path: all[0] for path, all in files.items()}
    changed = (path for path, done in settled.items() if done.text != done.original)
    unchecked = project.unchecked(views)
    shared |= set(filter(unchecked, changed))

    negotiation = Negotiation(views, job.options, workers)
    failures += negotiation.propose(sorted(shared))
    negotiation.keep_to(project, unchecked, defined)
    settled = {path: done for path, done in settled.items() if path not in shared}
    scope = _scope(project, list(sound.values()), bool(failures), job.options)
    refusals = _passed_over(settled, negotiation, scope, job.options)
    job = replace(job, taken=tuple(sorted(defined)))
    outlines = {each: seen.outline for each, seen in sound.items() if seen.outline}
    unfit = set[str]()
    while True:
        frozen = unfit | {display_path(each.file) for each in failures}
        regions = planned(project, outlines, settled, negotiation.proposers, refusals, frozen)
        revisions, failed = _revised(refusals, regions.files, settled, job, project, workers)
        if not (new := {path for path in regions.files if not revisions[path].follows_plan}):
            break
        unfit |= new
    settled, failures = settled | revisions, failures + failed
    negotiation.review({path: done.text for path, done in settled.items()})
    for path in {each.file for each in failures} & settled.keys():
        del settled[path]
    negotiated = negotiation.results()
    texts = [done.text for done in negotiated.values()]
    settled = with_pure_lists(settled, texts, project, job.options.ifdef, workers)
    name_of = _namer(project.inputs)
    readers = {name_of(file): each for each, seen in reversed(views.items()) for file in seen}
    every = {name_of(file): done for file, done in (settled | negotiated).items()}
    notes = tuple(f"{name_of(path)}: {_NO_REGIONS}" for path in sorted(unfit))
    return Outcome(
        every, tuple(failures), readers, negotiation.proposers, project, regions.loops, notes
    )


def _scope(project: Project, seen: Sequence[_Seen], has_failures: bool, options: Options) -> Scope:
    texts = (each.done.original for each in seen if each.done)
    earlier = (markers.declarations(text, "") for text in texts)
    return Scope(
        summaries=tuple(dict.fromkeys(summary for each in seen for summary in each.summaries)),
        is_lone=project.names_one_file,
        is_complete=project.names_one_file or not (has_failures or project.others),
        home=project.home,
        was_rewritten=any(each and each.target == options.target for each in earlier),
    )


def _passed_over(
    settled: Mapping[str, FileResult], negotiation: Negotiation, scope: Scope, options: Options
) -> dict[str, dict[int, Refused]]:
    """Withdraws the negotiated edits that are unlikely to pay, and gives the others by file."""
    workloads = {(path, w.start): w for path, done in settled.items() for w in done.workloads}
    by_file: dict[str, dict[int, Refused]] = defaultdict(dict)
    found = passed_over(workloads | negotiation.workloads(), scope, options)
    for (path, start), refusal in found.items():
        if path in settled:
            by_file[path][start] = refusal
        else:
            negotiation.withdraw((path, start), refusal)
    return by_file


def _revised(
    refusals: Mapping[str, Mapping[int, Refused]],
    plans: Mapping[str, FilePlan],
    settled: Mapping[str, FileResult],
    job: Rewrite,
    project: Project,
    workers: Workers,
) -> tuple[dict[str, FileResult], list[Failure]]:
    """The files less some edits, and with their data regions. Any one of their builds will do."""
    builds, jobs = {display_path(each.path): each for each in reversed(project.inputs)}, {}
    withdrawn = {}
    for path in dict.fromkeys((*refusals, *plans)):
        plan, refused = plans.get(path), refusals.get(path, {})
        unrefused = [each for each in settled[path].workloads if each.start not in refused]
        kept = sorted(plan.edits, key=lambda each: each.start) if plan else chosen(unrefused)
        withdrawn[path] = {at: refused[at] for at in refused.keys() - {e.start for e in kept}}
        if kept or plan:
            narrowed = replace(job, options=replace(job.options, chosen=tuple(kept)), plan=plan)
            loops = (
                each.end - 1
                for each in (plan.insertions if plan else ())
                if each.purpose == "ranges"
            )
            jobs[builds[path]] = Again(narrowed, (*(each.start for each in kept), *sorted(loops)))
    again, failures = _by_file(workers.run_each(jobs))
    results = {display_path(path): done for path, (done,) in again.items()}
    return {p: revised(settled[p], withdrawn[p], results.get(p)) for p in withdrawn}, failures


def _read(
    project: Project, job: Rewrite, workers: Workers
) -> tuple[dict[Input, _Seen | Failure], frozenset[str]]:
    """The first look at each build, and the functions that the project defines."""
    jobs = dict.fromkeys(project.inputs, _Read(job))
    read = workers.run_each(jobs | dict.fromkeys(project.other_readers, _Read(None)))
    done = {each: seen.done for each, seen in read.items() if isinstance(seen, _Seen) and seen.done}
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
