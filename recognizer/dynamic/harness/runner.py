"""One run: copy, instrument, build, run, and collect."""

import os
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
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
    added = added if program.build else with_support_files(program, added)
    scratch = tempfile.TemporaryDirectory(prefix="recognize-", ignore_cleanup_errors=True)
    with blamed_on(), interruptible(), scratch as folder:
        return _Runner(program, added, Path(folder).resolve()).run()


class _Runner:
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
        self._copy()
        before = changes.stamps(self._watched())
        seconds, trouble = 0.0, self._build()
        if trouble is None:
            start = time.monotonic()
            trouble = self._execute()
            seconds = time.monotonic() - start
        if trouble:
            trouble = replace(trouble, output=self._scratch.restored(trouble.output))
        data = {file.name: file.read_bytes() for file in sorted(self._data.iterdir())}
        notes = [_PARTLY_COPIED] * (not self._is_whole)
        notes += changes.notes_on(before, changes.stamps(self._watched()))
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
