"""The rewritten files of a run, and where their support code is to go."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from recognizer.base.files import display_path, folders_above
from recognizer.base.options import Options
from recognizer.driver.jobs import Outcome
from recognizer.driver.project import KERNELS, SUPPORT, Input, files_in
from recognizer.frontend import markers, read_source
from recognizer.targets.target import continues
from recognizer.transform.rewrite.output import FileResult

_BUILD_FILES = ("Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "meson.build")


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
        joined = next(filter(None, (each.joins for each in files.values())), None)
        if beside := None if joined else _in_the_same_build(Path(support).parent, options):
            kernels = kernels if Path(kernels).exists() else display_path(beside / KERNELS)
        support = joined or (display_path(beside / SUPPORT) if beside else support)
    readers = {file: build for file, build in outcome.readers.items() if project.holds(file)}
    return Draft(files, options, options.support or support, kernels, readers, home=project.home)


def _in_the_same_build(folder: Path, options: Options) -> Path | None:
    """Another folder under the same build file that has a support file: two would clash."""
    top = _built_from(folder / SUPPORT)
    files = files_in(top) if top and top != folder.resolve() else ()
    found = (each for each in files if each.name == SUPPORT and _built_from(each) == top)
    return next((each.parent for each in found if _can_grow(each, options.target)), None)


def _built_from(file: Path) -> Path | None:
    above = folders_above(file)
    return next((f for f in above if any((f / name).exists() for name in _BUILD_FILES)), None)


def _can_grow(support: Path, target: str) -> bool:
    path = display_path(support)
    earlier = markers.is_support_file(support) and markers.support(read_source(path), path)
    return bool(earlier and continues(target, earlier.target))


def _support_paths(output: Path, target: str) -> tuple[str, str]:
    """The places of a lone file's support file and kernels file.

    They are those of its project, if an earlier run has made them: two would clash when linked.
    """
    own = [output.with_name(f"{output.stem}.{ending}") for ending in ("support.c", "kernels.cu")]
    for folder in () if any(map(Path.exists, own)) else (output.parent, *folders_above(output)):
        if _can_grow(folder / SUPPORT, target):
            return display_path(folder / SUPPORT), display_path(folder / KERNELS)
    return str(own[0]), str(own[1])
