"""Answering the page's questions, one at a time, in a process that has everything loaded.

Prolog and libclang can crash or hang. Then that one question fails, and another process starts.
"""

import multiprocessing
import os
import resource
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pebble import ProcessPool

from recognizer.errors import RecognizeError
from recognizer.options import Options
from recognizer.project.includes import IncludeGuesser
from recognizer.project.workers import failure_of
from recognizer.resources import Folders, adopt, folders
from recognizer.web.answer import Answer, Question, answer
from recognizer.web.confinement import confine
from recognizer.web.examples import EXAMPLES
from recognizer.web.workspace import Workspace, check_name

MOST_SECONDS = 120
_MOST_BYTES = 4 << 30
_NOT_FOUND = (
    "' file not found. The page reads only the served folder, your uploads and the system's "
    "headers: upload the header, or name its folder with -I"
)


class Analyst:
    def __init__(
        self, scratch: Path, root: Path | None, built: Mapping[Path, Sequence[str]]
    ) -> None:
        """`built` gives the flags of the files in a compile database."""
        (scratch / "files").mkdir()
        self.workspace = Workspace(scratch / "files", root)
        self.confinement = confine(self.workspace, scratch / "overlay.json")
        self._built = built
        self._lock = threading.Lock()
        context: Any = multiprocessing.get_context("spawn")
        self._pool: Any = ProcessPool(1, 0, _prepare, [self.workspace.folder, folders()], context)
        self._pool.schedule(os.getpid)  # the pool starts with its first task

    def ask(self, question: Question, sent: Mapping[str, bytes]) -> Answer:
        """`sent` holds the files that the page has and the disk has not."""
        check_name(question.file)
        typed = self.confinement.checked(question.flags)
        with self._lock:
            places = self.workspace.update(sent)
            if question.file not in places:
                raise RecognizeError(f"{question.file}: No such file in the served folder")
            flags = (*self._project_flags(question.file, places, typed), *typed)
            arguments = [replace(question, flags=flags), self.confinement.arguments]
            task = self._pool.schedule(answer, arguments, timeout=MOST_SECONDS)
            if error := task.exception():
                raise RecognizeError(self._reworded(failure_of(error, MOST_SECONDS)))
            result: Answer = task.result()
            return result

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()

    def _project_flags(
        self, file: str, places: Mapping[str, Path], typed: Sequence[str]
    ) -> tuple[str, ...]:
        """The database's, or else a guess at the include folders."""
        root, folder = self.confinement.root, self.workspace.folder
        if root / file in self._built:
            return self.confinement.sifted(self._built[root / file], root)[0]
        given = [f"-I{root / flag[2:]}" for flag in typed if flag.startswith("-I")]
        real = set(places.values())
        guesser = IncludeGuesser(real, given, lambda path: _real(path) in real)
        guessed = (
            f"-I{each.relative_to(folder) if each.is_relative_to(folder) else each}"
            for each in guesser.folders_for(places[file])
        )
        return self.confinement.sifted(list(guessed), root)[0]

    def _reworded(self, message: str) -> str:
        """Without what the workspace and the confinement add, or advice on the command line."""
        head, is_missing, _ = message.partition("' file not found")
        message = head + _NOT_FOUND if is_missing else message
        message = message.replace(" ".join(self.confinement.arguments), "")
        return message.replace(f"{self.workspace.folder}/", "").removesuffix(" with the flags ")


@contextmanager
def analyst_of(root: Path | None, built: Mapping[Path, Sequence[str]]) -> Iterator[Analyst]:
    with TemporaryDirectory(prefix="recognize-") as scratch:
        analyst = Analyst(Path(scratch).resolve(), root, built)
        try:
            yield analyst
        finally:
            analyst.close()


def _real(path: Path) -> Path | None:
    try:
        return Path(os.path.realpath(path, strict=True))
    except (OSError, ValueError):
        return None


def _prepare(folder: Path, rules: Folders) -> None:
    adopt(rules)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Python's handler cannot interrupt Prolog
    threading.Thread(target=_end_with_server, daemon=True).start()
    with suppress(ValueError, OSError):  # a few macros can expand to more than any memory
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.chdir(folder)
    with suppress(Exception):  # it only warms up; a question will report what is wrong
        answer(Question(os.fspath(EXAMPLES[0].path), (), Options()), ())


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
