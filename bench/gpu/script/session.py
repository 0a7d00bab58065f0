"""Runs commands before a deadline, and writes each result as it comes."""

import json
import os
import signal
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from bench.gpu.script.jobs import Job

FORCED = {"RECOGNIZE_MIN_WORK": "0"}
LOGGED = FORCED | {"RECOGNIZE_LOG": "1"}


class Problem(Exception):
    """`status` is wrong, failed, not-on-gpu, missed or skipped."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Output(NamedTuple):
    out: str
    log: str
    seconds: float

    def require_gpu(self, launched: bool = True) -> None:
        """`launched` also asks for a logged call on the device."""
        for line in self.log.splitlines():
            if "cannot use" in line:
                raise Problem("not-on-gpu", line)
        if launched and "-> cu" not in self.log and "-> clEnqueue" not in self.log:
            raise Problem("not-on-gpu", "no call reached the device")


class Session:
    def __init__(self, results: TextIO, rounds: int) -> None:
        self.rounds = rounds
        self.part = ""
        self.deadline = float("inf")
        self.statuses: Counter[str] = Counter()
        self._results = results
        self._lock = threading.Lock()

    def record(self, name: str, status: str = "ok", **figures: object) -> None:
        with self._lock:
            self.statuses[status] += 1
            result = {"part": self.part, "name": name, "status": status, **figures}
            print(json.dumps(result), file=self._results, flush=True)
            shown = " ".join(f"{key}={value}" for key, value in figures.items())
            print(f"{self.part} {name}: {status} {shown}"[:400], flush=True)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Whatever goes wrong inside is recorded, and stops nothing else."""
        try:
            yield
        except Problem as problem:
            self.record(name, problem.status, detail=str(problem))
        except Exception as error:
            self.record(name, "failed", detail=repr(error))

    def run(
        self,
        command: Sequence[str | Path],
        variables: Mapping[str, str] | None = None,
        folder: Path | None = None,
        limit: float = 60,
    ) -> Output:
        start = time.monotonic()
        if start >= self.deadline:
            raise Problem("skipped", "no time was left")
        with subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as child:
            try:
                out, log = child.communicate(timeout=min(limit, self.deadline - start))
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                status = "failed" if start + limit < self.deadline else "skipped"
                raise Problem(status, f"stopped after {time.monotonic() - start:.0f} s") from None
        if child.returncode:
            reports = [line for line in out.splitlines() if line.startswith("=========")]
            lines = [line for line in log.splitlines() if " -> " not in line]
            said = "\n".join(reports + lines) or out
            raise Problem("failed", f"exit status {child.returncode}: {said[:1500]}")
        return Output(out, log, time.monotonic() - start)

    def build(self, jobs: Iterable[Job]) -> None:
        """On all cores. A build that fails leaves no program, and the job goes on without it."""

        def make(job: Job, build: str) -> None:
            with self.attempt(f"{job.name}, building {build}"):
                if not job.program(build).exists():
                    self.run(["sh", "-c", job.builds[build]], folder=job.folder / build, limit=180)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for job in jobs:
                for build in job.builds:
                    pool.submit(make, job, build)

    def each(self, jobs: Iterable[Job], action: Callable[[Job], None], workers: int = 1) -> None:
        def attempted(job: Job) -> None:
            with self.attempt(job.name):
                action(job)

        with ThreadPoolExecutor(workers) as pool:
            pool.map(attempted, jobs)
