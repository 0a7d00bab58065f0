"""The cost model's constants: small programs that print a name and a figure on each line."""

from collections.abc import Sequence

from bench.gpu.script.jobs import Job
from bench.gpu.script.session import Session


def measure(session: Session, jobs: Sequence[Job]) -> None:
    session.build(jobs)
    for job in jobs:
        for arguments in job.runs:
            with session.attempt(job.name):
                output = session.run([job.program("gpu"), *arguments.split()], job.variables)
                figures = {k: float(v) for k, v in map(str.split, output.out.splitlines())}
                session.record(job.name, "ok", process_seconds=round(output.seconds, 3), **figures)
