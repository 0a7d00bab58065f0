"""The commands that a build has given its compilers, and the project that they show."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from recognizer import frontend
from recognizer.base.files import display_path
from recognizer.driver.database import read_database
from recognizer.driver.inputs import find_project
from recognizer.driver.project import CMAKE_TRIALS, SOURCES, Input, Project, is_excluded
from recognizer.dynamic.harness import compilers
from recognizer.dynamic.harness.workspace import Workspace
from recognizer.frontend.flags import INCLUDE_FOLDERS, parse_flags, values_of
from recognizer.frontend.markers import is_support_file

_MAKES_NO_CODE = {"-E", "-M", "-MM", "-fsyntax-only"}
_INCLUDED = (".inc", ".def", ".inl")


@dataclass(frozen=True)
class Command:
    """Its paths are those of the user's tree, but its words are as they were in the copy."""

    folder: Path
    words: tuple[str, ...]
    sources: tuple[Path, ...]
    output: Path | None

    @property
    def links(self) -> bool:
        return {"-c", "-S"}.isdisjoint(self.words)


def commands_in(log: Path, workspace: Workspace) -> list[Command]:
    """Without the trial programs by which a build finds out about the compiler."""

    def own(folder: str, word: str) -> Path:
        return Path(workspace.scratch.restored(os.path.realpath(Path(folder, word))))

    found = []
    for folder, words in compilers.recorded(log):
        files = [own(folder, word) for word, value in parse_flags(words[1:]) if value is None]
        sources = tuple(each for each in files if each.suffix in SOURCES)
        outputs = [own(folder, name) for _, name in values_of(words, "-o")]
        has_inputs = sources or any(each.suffix in (".o", ".a") for each in files)
        is_trial = CMAKE_TRIALS in Path(folder).parts or any("conftest" in w for w in words)
        if has_inputs and not is_trial and _MAKES_NO_CODE.isdisjoint(words):
            found.append(
                Command(own(folder, "."), tuple(words), sources, next(iter(outputs), None))
            )
    return found


def as_built(
    given: Project, commands: Sequence[Command], workspace: Workspace, extra: Sequence[str]
) -> Project:
    """The project with the flags that its build really uses, and the `extra` ones.

    A source that was not built may still include a file that is to change, so it is among the
    others, with the flags of one that was. `--exclude` says that it does not matter.
    """
    builds = list(dict.fromkeys(_builds(commands, workspace, extra)))
    inputs = tuple(each for each in builds if not is_excluded(each.path, given.exclude))
    if not inputs:
        return given
    usual = {frontend.is_cxx(each.path, each.flags): each.flags for each in reversed(inputs)}
    whole = find_project([os.fspath(workspace.roots[0])], None, (), ())
    built = {each.path for each in builds}
    unbuilt = [
        Input(each.path, (*usual.get(frontend.is_cxx(each.path, each.flags), ()), *each.flags))
        for each in (*whole.inputs, *whole.others)
        if each.path not in built
        and not frontend.is_header(each.path)
        and not is_excluded(each.path, given.exclude)
    ]
    others = (*(each for each in builds if each not in inputs), *unbuilt)
    project = replace(given, inputs=inputs, others=others, home=whole.home, guesser=whole.guesser)
    return project.linked()


def _builds(
    commands: Sequence[Command], workspace: Workspace, extra: Sequence[str]
) -> Iterator[Input]:
    """The database is read in the copy, since only that has the build's response files."""
    scratch, is_unknown = workspace.scratch, cache(frontend.is_unknown_flag)
    entries = [
        {
            "directory": os.fspath(scratch.place(each.folder)),
            "file": os.fspath(source),
            "arguments": each.words,
        }
        for each in commands
        for source in each.sources
        if source.is_file() and scratch.holds(source) and not is_support_file(source)
    ]
    (database := workspace.folder / "compile_commands.json").write_text(json.dumps(entries))
    generated = _generated_headers(workspace)
    for source, flags in read_database(os.fspath(database)):
        own = [scratch.restored(word) for word in flags if not is_unknown(word)]
        for folder in (source.parent, *(Path(f) for _, f in values_of(own, *INCLUDE_FOLDERS))):
            if (place := generated / folder.resolve().relative_to("/")).is_dir():
                own += ["-idirafter", os.fspath(place)]
        yield Input(display_path(source), (*own, *extra))


def _generated_headers(workspace: Workspace) -> Path:
    """A folder with the headers that the build has made, which the user's tree may lack."""
    folder, top = workspace.folder / "generated", workspace.scratch.top
    for file in top.rglob("*"):
        is_header = frontend.is_header(file.name) or file.suffix in _INCLUDED
        if is_header and file.is_file() and not ("/" / (name := file.relative_to(top))).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
    return folder
