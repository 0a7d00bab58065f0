"""One job for each file, in processes of their own, so that a crash costs only that file."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, as_completed
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from recognizer.environment import variables_set
from recognizer.errors import RecognizeError
from recognizer.matches import digest
from recognizer.project.cache import Cache, Digests, digests
from recognizer.project.inputs import Input
from recognizer.reasoner.engine import engine
from recognizer.resources import Folders, adopt, folders
from recognizer.survey import Survey, survey_of

_MOST_SECONDS = 600
_R = TypeVar("_R")


@dataclass(frozen=True)
class Failure:
    file: str
    message: str


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """By default, one for each core."""
    cache: Cache | None = None
    progress: Callable[[int, int], None] = lambda done, total: None

    def run(
        self, job: Callable[[Survey], _R], inputs: Sequence[Input]
    ) -> dict[Input, _R | Failure]:
        return self.run_each(dict.fromkeys(inputs, job))

    def run_each(self, jobs: Mapping[Input, Callable[[Survey], _R]]) -> dict[Input, _R | Failure]:
        """A job's type and fields must tell it from any job with other results."""
        found: dict[Input, _R | Failure] = {}
        for each, job in jobs.items():
            if self.cache and (result := self.cache.get((job, each))) is not None:
                found[each] = result
        for each, sources, result in self._fresh({i: jobs[i] for i in jobs if i not in found}):
            found[each] = result
            if self.cache and sources:
                self.cache.put((jobs[each], each), sources, result)
            self.progress(len(found), len(jobs))
        return {each: found[each] for each in jobs}

    def _fresh(
        self, jobs: Mapping[Input, Callable[[Survey], _R]]
    ) -> Iterator[tuple[Input, Digests, _R | Failure]]:
        if not jobs:
            return
        if folders().added:
            engine()  # a mistake in a rule is told once, and not for each file
        count = min(self.count or os.cpu_count() or 1, len(jobs))
        # A process that has loaded Prolog cannot be forked.
        context: Any = multiprocessing.get_context("spawn" if "pyswip" in sys.modules else "fork")
        with safe_imports():
            pool: Any = ProcessPool(count, 0, _start, [folders()], context)
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with safe_imports():
                tasks = {pool.schedule(_work, [jobs[i], i], timeout=_MOST_SECONDS): i for i in jobs}
                for task in as_completed(tasks):
                    yield tasks[task], *_outcome(task, tasks[task].path)
        finally:
            pool.stop()
            pool.join()
            signal.signal(signal.SIGINT, earlier)


def safe_imports() -> AbstractContextManager[None]:
    """A new Python would import from the working folder first, and so run the project's code."""
    return variables_set(PYTHONSAFEPATH="1")


def _start(chosen: Folders) -> None:
    """A worker makes many small objects that live as long as their file, and few cycles."""
    adopt(chosen)
    gc.freeze()
    gc.set_threshold(50_000, 50)


def _work(job: Callable[[Survey], _R], file: Input) -> tuple[Digests, _R]:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Python's handler cannot interrupt Prolog
    gc.collect()  # libclang's memory for the last file is not seen by the thresholds
    survey = survey_of(file.path, file.flags)
    read = {**survey.program.texts, survey.path: survey.raw}
    sources = digests(survey.program.included.difference(read))
    return sources | {path: digest([text]) for path, text in read.items()}, job(survey)


def _outcome(task: "Future[tuple[Digests, _R]]", path: str) -> tuple[Digests, _R | Failure]:
    try:
        return task.result()
    except Exception as error:
        return {}, Failure(path, failure_of(error, _MOST_SECONDS).removeprefix(f"{path}: "))


def failure_of(error: BaseException, most_seconds: int) -> str:
    """Why a task in a pool of processes gave no result."""
    match error:
        case RecognizeError():
            return str(error)
        case TimeoutError():
            return f"it took more than {most_seconds} s"
        case ProcessExpired():
            return f"the process that read it crashed, with status {error.exitcode}"
    return f"a fault in recognize: {error!r}"
