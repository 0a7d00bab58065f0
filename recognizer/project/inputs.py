"""Which files a command is about, and the flags of each."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from recognizer import frontend, markers
from recognizer.errors import RecognizeError
from recognizer.files import shown
from recognizer.project.database import read_database
from recognizer.project.includes import IncludeGuesser

_SOURCES = {".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C"}


@dataclass(frozen=True)
class Input:
    """A file and one set of flags. A file that is built in several ways is several inputs."""

    path: str
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Project:
    inputs: tuple[Input, ...]
    notes: tuple[str, ...]


def find_project(
    paths: Sequence[str], database: str | None, flags: Sequence[str], exclude: Sequence[str]
) -> Project:
    for path in (each for each in paths if not Path(each).exists()):
        raise RecognizeError(f"{path}: No such file or directory")
    notes: list[str] = []
    found = _listed(paths, database) if database else _guessed(paths, flags, notes)
    found = [each for each in found if not _is_excluded(each.path, exclude)]
    if not found:
        raise RecognizeError(f"no C or C++ source files in {', '.join(paths) or database}")
    every = {flag for each in found for flag in each.flags} | {*flags}
    unknown = set(filter(frontend.is_unknown_flag, every))
    if unknown:
        notes.append(f"dropped, as clang does not know them: {' '.join(sorted(unknown))}")
    inputs = (
        Input(each.path, tuple(flag for flag in (*each.flags, *flags) if flag not in unknown))
        for each in found
    )
    return Project(tuple(dict.fromkeys(inputs)), tuple(notes))


def _listed(paths: Sequence[str], database: str) -> list[Input]:
    entries = [(file, flags) for file, flags in read_database(database) if _is_source(file)]
    roots = [Path(path).resolve() for path in paths]
    for path, root in zip(paths, roots, strict=True):
        if root.is_file() and root not in dict(entries):
            raise RecognizeError(f"{path}: it is not in the compile database")
    return [
        Input(shown(file), flags)
        for file, flags in entries
        if not roots or any(map(file.is_relative_to, roots))
    ]


def _guessed(paths: Sequence[str], flags: Sequence[str], notes: list[str]) -> list[Input]:
    below = [file for path in paths if Path(path).is_dir() for file in _files_in(Path(path))]
    named = [Path(path) for path in paths if not Path(path).is_dir()]
    guesser = IncludeGuesser(below, flags)
    found = [
        Input(shown(file), tuple(f"-I{shown(folder)}" for folder in guesser.folders_for(file)))
        for file in (*named, *filter(_is_source, below))
    ]
    if guessed := sorted({flag for each in found for flag in each.flags}):
        notes.append(f"with no compile database (-p), these were guessed: {' '.join(guessed)}")
    return found


def _files_in(folder: Path) -> Iterator[Path]:
    """Hidden folders and CMake's own trial programs are no part of a project."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "CMakeFiles")
        yield from (Path(parent, name) for name in sorted(names))


def _is_source(file: Path) -> bool:
    return file.suffix in _SOURCES and not markers.is_support_file(file)


def _is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """A pattern names a file or a folder, by its path or by its last parts."""
    tails = [f"{prefix}{os.path.normpath(each)}" for each in patterns for prefix in ("", "*/")]
    return any(fnmatch(path, tail) or fnmatch(path, f"{tail}/*") for tail in tails)
