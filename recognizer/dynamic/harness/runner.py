"""Copying, instrumenting, building and running a program, and collecting what it measured."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from recognizer.dynamic.harness.program import Instrumented, Program, Run, Trouble
from recognizer.dynamic.harness.workspace import Workspace, workspace_of


def run_program(program: Program, added: Instrumented) -> Run:
    """A build or a run that goes wrong is told in the result; only bad options raise."""
    with copy_of(program, added) as copy:
        return copy.run()


@contextmanager
def copy_of(program: Program, added: Instrumented) -> Iterator["Runner"]:
    """For a caller that runs one build several times. Its input must be `rereadable`."""
    with workspace_of(program) as workspace:
        yield Runner(workspace, added)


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
    def __init__(self, workspace: Workspace, added: Instrumented) -> None:
        self._workspace, self._added = workspace, added

    def run(self) -> Run:
        """Builds the program and runs it."""
        self._workspace.change(self._added.files)
        trouble = self._workspace.build(self._added)
        self._built = self._workspace.snapshot()
        return self._result(trouble)

    def run_again(self, data: Mapping[str, bytes]) -> Run:
        """Runs the same build from the same files, silently, with these `recognize_shared` data."""
        workspace = self._workspace
        workspace.restore(self._built)
        for file in workspace.data.iterdir():
            file.unlink()
        for name, contents in data.items():
            (workspace.data / name).write_bytes(contents)
        return self._result(None, is_silent=True)

    def _result(self, trouble: Trouble | None, is_silent: bool = False) -> Run:
        """Runs the program, unless its build has had this trouble."""
        workspace, seconds = self._workspace, 0.0
        if trouble is None:
            ending = workspace.execute(self._added.environment, is_silent=is_silent)
            seconds, trouble = ending.seconds, ending.trouble
        data = {file.name: file.read_bytes() for file in sorted(workspace.data.iterdir())}
        return Run(data, seconds, trouble, workspace.notes())
