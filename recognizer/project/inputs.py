"""Which files a command is about, and the flags of each."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from recognizer import frontend, markers
from recognizer.errors import RecognizeError
from recognizer.files import shown
from recognizer.project.database import read_database
from recognizer.project.includes import IncludeGuesser
from recognizer.text import code_only

SOURCES = {".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C"}
_LOOP = re.compile(rb"\b(?:for|while)\s*\((?!\s*0\s*\))|inner_product|accumulate")
_CXX_WORD = re.compile(rb"^\s*(?:namespace|template\s*<|class\s+\w+\s*[:{])|\bstd::", re.M)


@dataclass(frozen=True)
class Input:
    """A file and one set of flags. A file that is built in several ways is several inputs."""

    path: str
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Project:
    inputs: tuple[Input, ...]
    notes: tuple[str, ...]
    others: tuple[Input, ...]
    """Builds that are known, but were excluded or not asked for."""
    roots: tuple[Path, ...]
    """The files and folders that may be changed."""
    home: Path
    exclude: tuple[str, ...]

    def holds(self, file: str) -> bool:
        return self._is_under(file, self.roots)

    def is_near(self, file: str) -> bool:
        """Whether a header is the project's own, even if it was not asked for."""
        return self._is_under(file, (self.home, *self.roots))

    def _is_under(self, file: str, places: Sequence[Path]) -> bool:
        inside = any(map(Path(file).resolve().is_relative_to, places))
        return inside and not self.excludes(file)

    def excludes(self, file: str) -> bool:
        return _is_excluded(file, self.exclude)

    @cached_property
    def bystanders(self) -> tuple[Input, ...]:
        """The other builds that may include a file which could be changed."""
        own = (file for root in self.roots if self.others for file in files_in(root))
        headers = [file for file in own if self.holds(shown(file)) and _has_loops(file)]
        return tuple(b for b in self.others if any(self.may_include(b, h) for h in headers))

    def may_include(self, build: Input, file: str | Path) -> bool:
        is_forced = any(Path(flag).name == Path(file).name for flag in build.flags)
        return is_forced or self._guesser.may_include(Path(build.path), Path(file))

    @cached_property
    def _guesser(self) -> IncludeGuesser:
        folders = [self.home] if self.others else self.roots
        flags = [flag for each in (*self.inputs, *self.others) for flag in each.flags]
        return IncludeGuesser((file for each in folders for file in files_in(each)), flags)


def find_project(
    paths: Sequence[str], database: str | None, flags: Sequence[str], exclude: Sequence[str]
) -> Project:
    for path in (each for each in paths if not Path(each).exists()):
        raise RecognizeError(f"{path}: No such file or directory")
    notes: list[str] = []
    roots = [Path(path).resolve() for path in paths]
    found = _listed(paths, database) if database else _guessed(paths, flags, exclude, notes)
    every = {flag for each in found for flag in each.flags} | {*flags}
    unknown = set(filter(frontend.is_unknown_flag, every))
    if unknown:
        notes.append(f"dropped, as clang does not know them: {' '.join(sorted(unknown))}")
    builds = dict.fromkeys(
        Input(each.path, tuple(flag for flag in (*each.flags, *flags) if flag not in unknown))
        for each in found
    )
    home = _home([Path(each.path).resolve() for each in builds], database)
    project = Project((), tuple(notes), (), tuple(roots or [home]), home, tuple(exclude))
    # Without a database, whatever was found is asked for, even through a link.
    asked = project.holds if database and roots else lambda path: not _is_excluded(path, exclude)
    project = replace(
        project,
        inputs=tuple(each for each in builds if asked(each.path)),
        others=tuple(each for each in builds if not asked(each.path)),
    )
    if not project.inputs and not project.bystanders:
        raise RecognizeError(f"no C or C++ source files in {', '.join(paths) or database}")
    return project


def _home(sources: Sequence[Path], database: str | None) -> Path:
    """The project's top folder. A header outside it belongs to some library."""
    build = [Path(database).resolve()] if database else []
    build = [each if each.is_dir() else each.parent for each in build]
    for folder in (Path.cwd(), *build, *(each.parent for each in build)):
        inside = sum(file.is_relative_to(folder) for file in sources)
        if 2 * inside > len(sources) and folder != folder.parent:
            return folder
    return Path(os.path.commonpath([file.parent for file in sources] or [Path.cwd()]))


def _listed(paths: Sequence[str], database: str) -> list[Input]:
    entries = [(file, flags) for file, flags in read_database(database) if _is_source(file)]
    for path in map(Path, paths):
        if path.is_file() and _is_source(path) and path.resolve() not in dict(entries):
            raise RecognizeError(f"{path}: it is not in the compile database")
    return [Input(shown(file), flags) for file, flags in entries]


def _guessed(
    paths: Sequence[str], flags: Sequence[str], exclude: Sequence[str], notes: list[str]
) -> list[Input]:
    """A header is read through the files that include it, or else by itself."""
    files = [file for path in paths for file in files_in(Path(path))]
    named = [Path(path) for path in paths if not Path(path).is_dir()]
    guesser = IncludeGuesser(files, flags)
    headers = [file for file in files if frontend.is_header(file.name)]
    sources = [f for f in files if _is_source(f) or (f in named and f not in headers)]
    included = {name for file in sources for name in guesser.names_in(file)}
    loose = [h for h in headers if h.name not in included and (h in named or _has_loops(h))]
    included = {name for file in loose for name in guesser.names_in(file) - {file.name}}
    found = [
        Input(shown(file), (*(f"-I{shown(each)}" for each in guesser.folders_for(file)), *said))
        for file in (*sources, *(each for each in loose if each.name not in included))
        for said in [_language(file)]
    ]
    used = (each for each in found if not _is_excluded(each.path, exclude))
    if guessed := sorted({flag for each in used for flag in each.flags if flag.startswith("-I")}):
        notes.append(f"with no compile database (-p), these were guessed: {' '.join(guessed)}")
    return found


def files_in(place: Path) -> Iterator[Path]:
    """Hidden folders and CMake's own trial programs are no part of a project."""
    yield from [place] * (not place.is_dir())
    for parent, folders, names in os.walk(place):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "CMakeFiles")
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(names)))


def _has_loops(file: Path) -> bool:
    return frontend.is_header(file.name) and bool(_LOOP.search(_code_of(file)))


def _language(file: Path) -> tuple[str, ...]:
    """A header that is read by itself has no includer to say that it is C++."""
    return ("-xc++",) if file.suffix == ".h" and _CXX_WORD.search(_code_of(file)) else ()


def _code_of(file: Path) -> bytes:
    """A file that cannot be read is reported if it is ever parsed."""
    try:
        return code_only(file.read_bytes())
    except OSError:
        return b""


def _is_source(file: Path) -> bool:
    return file.suffix in SOURCES and not markers.is_support_file(file)


def _is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """A pattern names a file or a folder, by its path or by its last parts."""
    tails = [f"{prefix}{os.path.normpath(each)}" for each in patterns for prefix in ("", "*/")]
    return any(fnmatch(path, tail) or fnmatch(path, f"{tail}/*") for tail in tails)
