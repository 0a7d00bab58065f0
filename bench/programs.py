"""Runs `recognize` and the other programs that the benchmark needs."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.catalog import HERE, Kernel, Loops

RECOGNIZE = (sys.executable, "-m", "recognizer")


class BenchError(Exception):
    """A kernel could not be rewritten, built or run."""


def run(
    *command: str | Path, environment: Mapping[str, str] | None = None, folder: Path | None = None
) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        command, capture_output=True, text=True, env=environment, cwd=folder, check=False
    )
    if done.returncode != 0:
        raise BenchError(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return done


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0
    """The peak of the largest process."""


def cost_of(*arguments: str, output: Path = Path(os.devnull), **variables: str) -> Cost:
    """Of one run of `recognize`, which may keep its compiled modules as it would for a user."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with output.open("w") as stream:
        start = time.perf_counter()
        child = subprocess.Popen(
            [*RECOGNIZE, *arguments],
            stdout=stream,
            stderr=subprocess.DEVNULL,
            env=environment | variables,
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode != 0:
        raise BenchError(f"recognize {shlex.join(arguments)} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


class Rewriting(NamedTuple):
    """The result and any support file, what `recognize` said, and whether it changed anything."""

    sources: list[Path]
    report: str
    changed: bool


def rewrite(
    kernel: Kernel | Loops, target: str, folder: Path, options: Sequence[str] = ()
) -> Rewriting:
    """Transform a kernel into `folder`."""
    output = folder / f"rewritten{kernel.source.suffix}"
    command = ("transform", kernel.source, "--all", "--target", target, "-o", output)
    report = run(*RECOGNIZE, *command, *options, "--", f"-I{HERE}").stderr
    changed = output.read_bytes() != kernel.source.read_bytes()
    return Rewriting([output, *folder.glob("rewritten.support.c")], report, changed)
