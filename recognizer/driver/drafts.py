"""A rewrite whose support code has yet to be merged with what earlier runs left on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from recognizer import frontend
from recognizer.base.errors import RecognizeError
from recognizer.base.files import display_path
from recognizer.base.options import Options, Rewritten
from recognizer.driver.extent import Input, Project
from recognizer.driver.jobs import Outcome, rewrite_project
from recognizer.driver.workers import Workers
from recognizer.frontend import markers
from recognizer.recognition.file_analysis import analyze_file
from recognizer.transform.rewrite.agreement import code_in
from recognizer.transform.rewrite.assembly import KERNELS, SUPPORT, assemble, support_paths
from recognizer.transform.rewrite.output import FileResult, rewrite_file


@dataclass(frozen=True)
class Draft:
    files: Mapping[str, FileResult]
    options: Options
    support: str
    kernels: str
    readers: Mapping[str, Input]
    """A build of each file that may be changed, even of a header in which no loop is left."""
    inherited: tuple[str, ...] = ()
    """The support file and the kernels file of a lone input, which its output may not share."""
    home: Path | None = None
    """The project's top folder, unless this is a lone file."""
    output: str | None = None
    """Where a lone file goes, if it does not stay in its place."""

    def assembled(self) -> Rewritten:
        """To lose no other run's wrappers, lock both files from before this until written."""
        old = frontend.read_source(self.support) if Path(self.support).is_file() else b""
        if markers.declarations(old, self.support):
            raise RecognizeError(f"{self.support}: it is a rewritten source, not a support file")
        launches = any(markers.kernels(each.original) for each in self.files.values())
        inherited = self.inherited[1:] if launches else ()
        result = assemble(
            self.files, self.options, self.support, self.kernels, inherited, self.output
        )
        if self.home and result.kernels and Path(self.kernels).is_file():
            _check_kernels_kept(*result.kernels)
        return result


def _check_kernels_kept(path: str, new: bytes) -> None:
    """A lone file may replace its own kernels, but in a project another file may launch them."""
    old = frontend.read_source(path)
    for name, start, end in markers.kernels(old):
        if old[start:end] not in new:
            raise RecognizeError(
                f"{path}: it has another kernel {name}; delete that if no file launches it, "
                "or else move the new loop to another line"
            )


def project_draft(outcome: Outcome, options: Options) -> Draft:
    project = outcome.project
    readers = {file: build for file, build in outcome.readers.items() if project.holds(file)}
    support, kernels = (
        options.support or project.support_path(SUPPORT),
        project.support_path(KERNELS),
    )
    return Draft(outcome.files, options, support, kernels, readers, home=project.home)


def lone_draft(path: str, flags: Sequence[str], options: Options, output: str | None) -> Draft:
    build = Input(path, tuple(flags))
    return _lone(path, _rewritten_alone(build, options), build, options, output)


def agreed_draft(
    path: str, project: Project, options: Options, output: str | None, workers: Workers
) -> Draft:
    """One file of a compile database, in a text that serves every build which reads it."""
    if not project.bystanders and not frontend.is_header(path):
        builds = [replace(each, path=path) for each in project.inputs]
        first, *others = (_rewritten_alone(each, options) for each in builds)
        if all(code_in(each) == code_in(first) for each in others):
            return _lone(path, first, builds[0], options, output)
    outcome = rewrite_project(project, options, workers)
    if outcome.failures:
        raise outcome.failures[0].as_error()
    raw = frontend.read_source(path)
    done = outcome.files.get(display_path(path), FileResult(raw, raw, ()))
    return _lone(path, done, project.builds[0], options, output)


def _rewritten_alone(build: Input, options: Options) -> FileResult:
    analysis = analyze_file(build.path, build.flags)
    taken = analysis.program.names().functions
    return rewrite_file(analysis, options, taken, shared=options.support is not None)


def _lone(path: str, done: FileResult, build: Input, options: Options, output: str | None) -> Draft:
    support, kernels = support_paths(Path(output or path), options.target)
    own = support_paths(Path(path), options.target)
    return Draft(
        {path: done},
        options,
        options.support or done.joins or support,
        kernels,
        {path: build},
        own,
        output=output,
    )
