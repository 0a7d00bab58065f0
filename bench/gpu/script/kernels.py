"""Kernels: each build is a library for bench/driver.c, and all are timed in one process."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench.gpu.script.jobs import Job
from bench.gpu.script.session import LOGGED, Output, Problem, Session

_DRIVER = Path("driver").resolve()
_MICROSECONDS = "1000"


def measure(session: Session, jobs: Sequence[Job]) -> None:
    session.run(["cc", "-O2", "driver.c", "-o", _DRIVER, "-ldl", "-lm"])
    session.build(jobs)
    # Every kernel gets its largest size before any gets a smaller one.
    for turn in range(1, max(len(job.runs) for job in jobs) + 1):
        session.each([job for job in jobs if len(job.runs) >= turn], partial(_time, session, turn))
        if turn == 1:
            session.each(jobs, partial(_check, session), workers=4)


def _nanoseconds(job: Job, builds: Sequence[str], output: Output) -> dict[str, float]:
    rows = dict(zip(builds, map(str.split, output.out.splitlines()), strict=True))
    for build, (_, error) in rows.items():
        if not float(error) <= job.tolerance:
            raise Problem("wrong", f"{build} differs from {builds[0]} by {error}")
    return {build: float(row[0]) for build, row in rows.items()}


def _check(session: Session, job: Job) -> None:
    builds = ["original", "gpu"]
    output = session.run([_DRIVER, job.check, "0", "0", *map(job.program, builds)], LOGGED)
    _nanoseconds(job, builds, output)
    output.require_gpu(launched=job.on_gpu)
    paths = sorted({line.rpartition("-> ")[2] for line in output.log.splitlines()})
    session.record(job.name, checked=job.check, paths=paths)


def _time(session: Session, turn: int, job: Job) -> None:
    size = job.runs[-turn]
    built = [each for each in job.builds if each != "original" and job.program(each).exists()]
    # A library reads its settings as it is loaded, and a file is loaded only once.
    by_default = {each: job.program(each) for each in built if each == "cpu"}
    by_default["default"] = shutil.copyfile(job.program("gpu"), job.folder / "default")
    forced = {each: job.program(each) for each in built if each != "cpu"}
    libraries: list[Path | str] = [*by_default.values(), "RECOGNIZE_MIN_WORK=0", *forced.values()]
    output = session.run([_DRIVER, size, str(session.rounds), _MICROSECONDS, *libraries], limit=40)
    output.require_gpu(launched=False)
    times = _nanoseconds(job, [*by_default, *forced], output)
    figures: dict[str, object] = {"microseconds": {k: round(v / 1e3, 1) for k, v in times.items()}}
    status = "ok"
    if "reference" in times:
        share = times["reference"] / times["gpu"]
        figures["share"] = round(share, 3)
        status = "missed" if turn == 1 and share < job.goal else "ok"
    session.record(job.name, status, n=int(size), **figures)
