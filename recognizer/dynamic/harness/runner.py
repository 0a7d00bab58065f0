"""Copying, instrumenting, building and running a program, and collecting what it measured."""

import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from recognizer.base.errors import RecognizeError, blamed_on
from recognizer.base.process import interruptible
from recognizer.dynamic.harness import building, changes, compilers
from recognizer.dynamic.harness.earlier import with_support_files
from recognizer.dynamic.harness.processes import Launcher
from recognizer.dynamic.harness.program import TIME_LIMIT, Instrumented, Program, Run, Trouble
from recognizer.dynamic.harness.redirection import in_command, in_value
from recognizer.dynamic.harness.roots import is_elsewhere, is_small, paths_in, roots_of
from recognizer.dynamic.harness.scratch import Scratch
from recognizer.dynamic.harness.staleness import readers_of

_PARTLY_COPIED = (
    "the working folder is large, so the program sees only the files that it is given; "
    "--root copies a folder whole"
)


def run_program(program: Program, added: Instrumented) -> Run:
    """A build or a run that goes wrong is told in the result; only bad options raise."""
    with copy_of(program, added) as copy:
        return copy.run()


@contextmanager
def copy_of(program: Program, added: Instrumented) -> Iterator["Runner"]:
    """For a caller that runs one build several times. Its input must be `rereadable`."""
    added = added if program.build else with_support_files(program, added)
    scratch = tempfile.TemporaryDirectory(prefix="recognize-", ignore_cleanup_errors=True)
    with blamed_on(), interruptible(), scratch as folder:
        yield Runner(program, added, Path(folder).resolve())


@contextmanager
def rereadable(program: Program) -> Iterator[Program]:
    """The program with its standard input in a file, since a pipe can be read only once."""
    if program.stdin is None or Path(program.stdin).is_file():
        yield program
        return
    with tempfile.NamedTemporaryFile(prefix="recognize-") as kept:
        with sys.stdin.buffer if program.stdin == "-" else Path(program.stdin).open("rb") as pipe:
            shutil.copyfileobj(pipe, kept)
        kept.flush()
        yield replace(program, stdin=kept.name)


class Runner:
    def __init__(self, program: Program, added: Instrumented, folder: Path) -> None:
        self._program, self._added = program, added
        self._support, self._data = folder / "support", folder / "data"
        self._roots = roots_of(program)
        self._shims = compilers.shims_in(folder / "compilers") if program.build else {}
        self._scratch = Scratch(folder, self._roots, self._shims)
        is_outside = is_elsewhere(Path.cwd(), self._roots)
        self._working = self._scratch.place(self._roots[0] if is_outside else Path.cwd())
        # The working folder of a simple program may be anything, so only a small one is copied.
        entries = self._scratch.entries(self._roots)
        self._is_whole = bool(program.build or program.root) or is_small(entries)

    def run(self) -> Run:
        """Copies the tree, builds the program and runs it."""
        self._copy()
        self._users_files = changes.stamps(self._watched())
        trouble = self._build()
        self._built = set(self._scratch.place("/").rglob("*"))
        self._built_stamps = changes.stamps(self._built)
        return self._result(trouble)

    def run_again(self, data: Mapping[str, bytes]) -> Run:
        """Runs the same build from the same files, silently, with these `recognize_shared` data."""
        tree = self._scratch.place("/")
        for path in sorted(set(tree.rglob("*")) - self._built, reverse=True):
            path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
        changed = dict(self._built_stamps.items() - changes.stamps(self._built).items())
        originals = ("/" / path.relative_to(tree) for path in changed)
        self._scratch.copy(each for each in originals if each.is_file() and not each.is_symlink())
        for file in self._data.iterdir():
            file.unlink()
        for name, contents in data.items():
            (self._data / name).write_bytes(contents)
        self._program = replace(self._program, shows_output=False)
        return self._result(None)

    def _result(self, trouble: Trouble | None) -> Run:
        """Runs the program, unless its build has had this trouble."""
        seconds = 0.0
        if trouble is None:
            start = time.monotonic()
            trouble = self._execute()
            seconds = time.monotonic() - start
        if trouble:
            trouble = replace(trouble, output=self._scratch.restored(trouble.output))
        data = {file.name: file.read_bytes() for file in sorted(self._data.iterdir())}
        notes = [_PARTLY_COPIED] * (not self._is_whole)
        notes += changes.notes_on(self._users_files, changes.stamps(self._watched()))
        return Run(data, seconds, trouble, tuple(notes))

    def _watched(self) -> Iterator[Path]:
        if self._is_whole:
            return self._scratch.entries(self._roots)
        return self._roots[0].glob("*")

    def _copy(self) -> None:
        program, scratch = self._program, self._scratch
        sources = [Path(each.path) for each in program.inputs]
        if program.build:
            for path in self._added.files:
                if is_elsewhere(Path(path).resolve(), self._roots):
                    raise RecognizeError(f"{path}: it is outside {self._roots[0]}; give --root")
        named = paths_in([program.run or "", *program.arguments])
        # An absolute path elsewhere needs no copy, while `../data` must be found from the copy.
        files = [each for each in named if each.is_file() and not self._is_foreign(each)]
        entries = list(scratch.entries([*sources, *files, *self._roots * self._is_whole]))
        scratch.copy(entries)
        if program.build:
            scratch.touch(readers_of(self._added.files, entries))
        for path, text in self._added.files.items():
            scratch.write(path, text)
        for folder in (self._working, self._support, self._data):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in self._added.support.items():
            (self._support / name).write_bytes(text)

    def _is_foreign(self, path: Path) -> bool:
        return path.is_absolute() and is_elsewhere(path.resolve(), self._roots)

    def _build(self) -> Trouble | None:
        program, added = self._program, self._added
        limit = max(program.time_limit, TIME_LIMIT)
        own = Launcher("build", Path.cwd(), os.environ, limit, program.shows_output)
        if trouble := own.run_all(building.support_commands(added, self._support, self._data)):
            return trouble
        if not program.build:
            executable = self._working / building.EXECUTABLE
            executable.unlink(missing_ok=True)
            return replace(own, folder=self._working).run_all(
                building.program_commands(program, added, self._scratch, self._support, executable)
            )
        link = building.link_flags(program, added, self._scratch, self._support)
        compilers.write_shims(self._shims, added, link)
        return self._launcher({}).run(self._shell(program.build))

    def _execute(self) -> Trouble | None:
        program = self._program
        launcher = replace(self._launcher(self._added.environment), stage="run")
        arguments = [in_command(each, self._scratch) for each in program.arguments]
        if program.run:
            command = self._shell(f"{program.run} {shlex.join(program.arguments)}")
        else:
            command = [f"./{building.EXECUTABLE}", *arguments]
        if program.stdin == "-":
            return launcher.run(command, sys.stdin.buffer)
        if not program.stdin:
            return launcher.run(command)
        file = Path(program.stdin)
        with (self._scratch.relocated_file(file) if self._is_whole else file).open("rb") as stream:
            return launcher.run(command, stream)

    def _launcher(self, settings: Mapping[str, str]) -> Launcher:
        """The shims serve the run too, since a command such as `make test` may build."""
        moved = {
            name: in_value(value, self._scratch)
            for name, value in os.environ.items()
            if self._is_whole
        }
        environment = {
            **os.environ,
            **moved,
            "PATH": compilers.search_path(self._shims),
            **settings,
        }
        program = self._program
        return Launcher(
            "build", self._working, environment, program.time_limit, program.shows_output
        )

    def _shell(self, command: str) -> list[str]:
        return ["/bin/sh", "-c", in_command(command, self._scratch)]
