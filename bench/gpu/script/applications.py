"""Whole applications: the GPU rewrite beside the all-core CPU rewrite and a resident port."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from bench.gpu.script.jobs import Job
from bench.gpu.script.outputs import require_same
from bench.gpu.script.session import LOGGED, Output, Problem, Session

TOLERANCES = {"d": 1e-8, "f": 1e-3}
_SLOW = 2.5
"""A build whose steps take more seconds than this sits out the longer runs."""


class _Run(NamedTuple):
    output: Output
    checksums: str
    steps_seconds: float


def measure(session: Session, jobs: Sequence[Job]) -> None:
    session.build(jobs)
    session.each(jobs, partial(_time, session))
    session.each(jobs, partial(_check, session))


def _run(
    session: Session, job: Job, build: str, arguments: str, variables: Mapping[str, str]
) -> _Run:
    output = session.run([job.program(build), *arguments.split()], variables, limit=12)
    checksums, _, seconds = output.out.rpartition("seconds ")
    return _Run(output, checksums, float(seconds))


def _check(session: Session, job: Job) -> None:
    forced = _run(session, job, "gpu", job.check, LOGGED)
    original = _run(session, job, "original", job.check, {})
    require_same(original.checksums, forced.checksums, TOLERANCES, 0)
    forced.output.require_gpu()
    session.record(job.name, checked=job.check)


def _time(session: Session, job: Job) -> None:
    builds = [each for each in ("cpu", "reference", "gpu") if job.program(each).exists()]
    for arguments in job.runs:
        runs: dict[str, _Run] = {}
        for build in builds:
            with session.attempt(f"{job.name} {arguments}, {build}"):
                run = _run(session, job, build, arguments, {})
                run.output.require_gpu(launched=False)
                first = next(iter(runs.values()), run)
                require_same(first.checksums, run.checksums, TOLERANCES, 0)
                runs[build] = run
        seconds = {build: round(run.output.seconds, 3) for build, run in runs.items()}
        steps = {build: run.steps_seconds for build, run in runs.items()}
        session.record(job.name, arguments=arguments, seconds=seconds, steps_seconds=steps)
        builds = [build for build in runs if steps[build] < _SLOW]
    if "gpu" not in seconds:
        raise Problem("missed", "the GPU rewrite was too slow for the longest run, or failed")
    if (share := seconds.get("reference", float("inf")) / seconds["gpu"]) < job.goal:
        raise Problem("missed", f"{share:.2f} of the port's speed, where the goal is {job.goal}")
