"""Times and checks the bundle's programs on this machine's GPU, the most valuable first.

Needs gcc, nvcc with cuBLAS, cuSOLVER and cuSPARSE, OpenBLAS, and OpenCL for that target's jobs.
Exit status: 0 all is well, 1 a wrong result or a failure, 3 some work did not reach the GPU,
4 a goal was missed.
"""

import argparse
import os
import re
import sys
import time
from fnmatch import fnmatch
from pathlib import Path

from bench.gpu.script import applications, constants, kernels, trials
from bench.gpu.script.jobs import jobs_in
from bench.gpu.script.session import Session

# Each part's folder, what runs it, and its share of the time. What one leaves goes to the rest.
_PARTS = (
    ("applications", applications.measure, 4),
    ("kernels", kernels.measure, 5),
    ("constants", constants.measure, 1),
    ("routines", kernels.measure, 3),
    ("trials", trials.measure, 4),
)
_EXIT_STATUS = {"wrong": 1, "failed": 1, "not-on-gpu": 3, "missed": 4}
_MACHINE = {
    "gpu": "nvidia-smi --query-gpu=name,driver_version,persistence_mode --format=csv,noheader",
    "nvcc": "nvcc --version | grep release",
    "cpu": "grep -m 1 'model name' /proc/cpuinfo; nproc",
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("run.sh", description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["*"], help="patterns such as 'kernels/gem*'")
    parser.add_argument("--seconds", type=float, default=460, help="for the whole run")
    parser.add_argument("--rounds", type=int, default=9, help="samples in a kernel's median")
    parser.add_argument("--results", type=Path, default=Path("results.jsonl"))
    return parser.parse_args()


def _find_toolkit(session: Session) -> None:
    """The build commands name no folder, so the compilers learn of these from the environment."""
    said = session.run(["nvcc", "--dryrun", "-c", "none.cu"]).log
    top = re.findall(r"TOP=(.*)", said)[0]
    for names, folder in (
        ("C_INCLUDE_PATH CPLUS_INCLUDE_PATH", "include"),
        ("LIBRARY_PATH LD_LIBRARY_PATH", "lib64"),
    ):
        for name in names.split():
            os.environ[name] = ":".join(filter(None, [f"{top}/{folder}", os.environ.get(name)]))


def main() -> int:
    options = _arguments()
    end = time.monotonic() + options.seconds
    for name in ("RECOGNIZE_MIN_WORK", "RECOGNIZE_LOG"):
        os.environ.pop(name, None)
    # The driver loads kernels as shared libraries.
    os.environ.update(LC_ALL="C", NVCC_APPEND_FLAGS="-Xcompiler -fPIC")
    os.environ.setdefault("RECOGNIZE_OPENCL_DEVICE", "gpu")
    chosen = {
        part: [
            job
            for job in jobs_in(Path(part))
            if any(fnmatch(f"{part}/{job.name}", each) for each in options.jobs)
        ]
        for part, _, _ in _PARTS
    }
    parts = [each for each in _PARTS if chosen[each[0]]]
    if not parts:
        sys.exit(f"no job matches {' or '.join(options.jobs)}")
    with options.results.open("a") as results:
        session = Session(results, options.rounds)
        session.part = "machine"
        for name, command in _MACHINE.items():
            with session.attempt(name):
                session.record(name, says=session.run(["sh", "-c", command]).out.strip())
        with session.attempt("toolkit"):
            _find_toolkit(session)
        for index, (part, measure, share) in enumerate(parts):
            now, shares_left = time.monotonic(), sum(each[2] for each in parts[index:])
            session.part, session.deadline = part, now + (end - now) * share / shares_left
            with session.attempt(part):
                measure(session, chosen[part])
    print(", ".join(f"{count} {status}" for status, count in session.statuses.most_common()))
    return min((code for s, code in _EXIT_STATUS.items() if session.statuses[s]), default=0)


if __name__ == "__main__":
    sys.exit(main())
