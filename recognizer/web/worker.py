"""A process that keeps Prolog and libclang loaded between questions.

Both can crash or hang. Then that one question fails, and another process starts.
"""

import gc
import multiprocessing
import os
import resource
import signal
import threading
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import Any

from pebble import ProcessPool

from recognizer.base.errors import RecognizeError
from recognizer.base.options import Options
from recognizer.base.resources import Folders, adopt, folders
from recognizer.driver.workers import failure_of
from recognizer.web.answer import Answer, Question, answer
from recognizer.web.examples import EXAMPLES

MOST_SECONDS = 120
_MOST_BYTES = 4 << 30
_QUESTIONS_PER_PROCESS = 500
"""The process is then replaced, since its caches grow a little with each question."""


class Worker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pool = self._started()

    def ask(self, question: Question, confining: tuple[str, ...]) -> Answer:
        task = self._pool.active and self._schedule(question, confining)
        # A pool does not outlive a process that is killed while it is idle.
        if not task or isinstance(task.exception(), BrokenProcessPool):
            self.close()
            self._pool = self._started()
            task = self._schedule(question, confining)
        if error := task.exception():
            raise RecognizeError(failure_of(error, MOST_SECONDS))
        result: Answer = task.result()
        return result

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()

    def _schedule(self, *arguments: object) -> Any:
        return self._pool.schedule(answer, arguments, timeout=MOST_SECONDS)

    def _started(self) -> Any:
        context: Any = multiprocessing.get_context("spawn")
        arguments = [self._folder, folders()]
        pool: Any = ProcessPool(1, _QUESTIONS_PER_PROCESS, _prepare, arguments, context)
        pool.schedule(os.getpid)  # a pool starts with its first task
        return pool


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
    gc.freeze()


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
