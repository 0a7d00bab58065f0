"""The tests that need a real GPU: by themselves, and then under compute-sanitizer."""

import os
from collections.abc import Sequence
from functools import partial

from bench.gpu.script.jobs import Job
from bench.gpu.script.outputs import require_same
from bench.gpu.script.session import LOGGED, Session

_TOLERANCES = {"d": 1e-11, "f": 1e-4}
_SANITIZER = ("compute-sanitizer", "--error-exitcode", "1", "--print-limit", "3")


def measure(session: Session, jobs: Sequence[Job]) -> None:
    session.build(jobs)
    cores = os.cpu_count() or 1
    session.each(jobs, partial(_try, session, ()), cores)
    # The sanitizer does not see OpenCL.
    cuda = [job for job in jobs if not job.name.startswith("opencl")]
    session.each(cuda, partial(_try, session, _SANITIZER), cores)


def _try(session: Session, under: Sequence[str], job: Job) -> None:
    for arguments in job.runs:
        command = [*under, str(job.program("gpu")), *arguments.split()]
        output = session.run(command, LOGGED | job.variables, limit=120)
        if "original" in job.builds:
            own = [line for line in output.out.splitlines() if not line.startswith("=========")]
            require_same(session.run([job.program("original")]).out, "\n".join(own), _TOLERANCES, 1)
        output.require_gpu()
    session.record(job.name, sanitized=bool(under))
