"""A project's rewritten files, with each region on trial."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from recognizer import markers
from recognizer import text as lexer
from recognizer.options import Options
from recognizer.project.extent import Input, Project
from recognizer.project.jobs import Outcome, Rewrite, rewrite_project
from recognizer.project.workers import Failure, Workers
from recognizer.rewriting.agreement import lone_choice
from recognizer.rewriting.output import Done, errors_with
from recognizer.survey import Survey
from recognizer.transform.edit import Edit
from recognizer.transform.support import Templates, templates_of
from recognizer.verify.regions import REGION, Trial, Writer


@dataclass(frozen=True)
class _Tried(Done):
    trials: tuple[Trial, ...] = ()


class _TryOwn(Rewrite):
    def __call__(self, survey: Survey) -> _Tried:
        done, edits = self.with_edits(survey)
        return _Tried(**vars(done), trials=_trials(survey, survey, done, edits, self.options))


@dataclass(frozen=True)
class _TryShared:
    """Makes again the edits that a build has proposed for files that others read too."""

    options: Options
    files: Mapping[str, tuple[Done, tuple[int, ...]]]

    def __call__(self, survey: Survey) -> list[Trial]:
        found: list[Trial] = []
        for file, (done, starts) in self.files.items():
            focused = survey.around(survey.files[file], starts)
            edits = [e for e in lone_choice(focused, self.options).edits if e.start in starts]
            found += _trials(survey, focused, done, edits, self.options)
        return found


def trials_of(
    project: Project, options: Options, workers: Workers
) -> tuple[Outcome, dict[str, list[Trial]]]:
    """The rewrite that `transform` would make, and each file's regions in order."""
    outcome = rewrite_project(project, options, workers, _TryOwn)
    own = (done for done in outcome.files.values() if isinstance(done, _Tried))
    trials = [trial for done in own for trial in done.trials]
    for result in workers.run_each(_shared_jobs(outcome, options)).values():
        if isinstance(result, Failure):
            raise result.as_error()
        trials += result
    found = defaultdict(list)
    for trial in sorted(trials, key=lambda each: (each.verdict.file, each.start)):
        found[trial.verdict.file].append(trial)
    return outcome, found


def on_trial(
    done: Done, trials: Iterable[Trial], templates: Templates
) -> tuple[bytes, list[range]]:
    """The rewritten text with each region on trial, and where those lie."""
    text = lexer.encode(templates.declarations([REGION], separate=True))
    rest, places = done.text.removeprefix(BOM_UTF8), list[range]()
    for trial in trials:
        before, _, rest = rest.partition(trial.replacement)
        text += before if places else _numbered(before, done.original[: trial.start])
        places.append(range(len(text), len(text) + len(trial.text)))
        text += trial.text
    return text + rest, places


def _shared_jobs(outcome: Outcome, options: Options) -> dict[Input, _TryShared]:
    asked: dict[Input, dict[str, tuple[int, ...]]] = defaultdict(dict)
    for (file, start), build in outcome.proposers.items():
        asked[build][file] = (*asked[build].get(file, ()), start)
    return {
        build: _TryShared(options, {f: (outcome.files[f], at) for f, at in files.items()})
        for build, files in asked.items()
    }


def _trials(
    build: Survey, focused: Survey, done: Done, edits: Sequence[Edit], options: Options
) -> tuple[Trial, ...]:
    """A trace that does not compile costs only its own region."""
    templates = templates_of(options.target)
    writers = [Writer(edit, focused, templates) for edit in edits if edit.start < edit.end]
    if not writers:
        return ()
    trials = [writer.tried() for writer in writers]
    text, places = on_trial(done, trials, templates)
    for error in errors_with(build, {build.path: build.raw, focused.path: text}, options):
        for at, place in enumerate(places):
            if error.file == focused.path and error.offset in place and not trials[at].obstacle:
                trials[at] = writers[at].untried(f"its trace does not compile: {error.message}")
    return tuple(trials)


def _numbered(head: bytes, original: bytes) -> bytes:
    """The text before the first region, with the user's line numbers after the declarations."""
    lines = head.split(b"\n")
    ends = (at for at, line in enumerate(lines[:-1]) if line.strip() == markers.END.encode())
    first = max(ends, default=-1) + 1
    number = max(original.count(b"\n") + 2 - len(lines[first:]), 1)
    return b"\n".join([*lines[:first], b"#line %d" % number, *lines[first:]])
