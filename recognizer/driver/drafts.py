"""The rewritten files of a run, and where their support code is to go."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from recognizer.base.files import display_path, folders_above
from recognizer.base.options import Options
from recognizer.driver.jobs import Outcome
from recognizer.driver.project import KERNELS, SUPPORT, Input
from recognizer.frontend import markers, read_source
from recognizer.targets.target import continues
from recognizer.transform.rewrite.output import FileResult


@dataclass(frozen=True)
class Draft:
    """A rewrite whose support code has yet to be merged with what earlier runs left on disk."""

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


def draft_of(outcome: Outcome, options: Options, output: str | None = None) -> Draft:
    """`output` is where a lone file goes."""
    project, files = outcome.project, outcome.files
    if path := project.lone:
        done = files.get(path) or FileResult(raw := read_source(path), raw, ())
        support, kernels = _support_paths(Path(output or path), options.target)
        support, own = (
            options.support or done.joins or support,
            _support_paths(Path(path), options.target),
        )
        return Draft(
            {path: done}, options, support, kernels, {path: project.builds[0]}, own, None, output
        )
    support, kernels = map(project.support_path, (SUPPORT, KERNELS))
    if not Path(support).exists():
        support = next(filter(None, (each.joins for each in files.values())), support)
    readers = {file: build for file, build in outcome.readers.items() if project.holds(file)}
    return Draft(files, options, options.support or support, kernels, readers, home=project.home)


def _support_paths(output: Path, target: str) -> tuple[str, str]:
    """The places of a lone file's support file and kernels file.

    They are those of its project, if an earlier run has made them: two would clash when linked.
    """
    own = [output.with_name(f"{output.stem}.{ending}") for ending in ("support.c", "kernels.cu")]
    for folder in () if any(map(Path.exists, own)) else (output.parent, *folders_above(output)):
        path = display_path(folder / SUPPORT)
        earlier = markers.is_support_file(Path(path)) and markers.support(read_source(path), path)
        if earlier and continues(target, earlier.target):
            return path, display_path(folder / KERNELS)
    return str(own[0]), str(own[1])
