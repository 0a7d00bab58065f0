"""Runs `recognize` and the other programs that the benchmark needs."""

import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from bench.catalog import HERE, Kernel

RECOGNIZE = (sys.executable, "-m", "recognizer")


class BenchError(Exception):
    """A kernel could not be rewritten, built or run."""


def run(
    *command: str | Path, environment: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        raise BenchError(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return done


def rewrite(kernel: Kernel, target: str, folder: Path) -> list[Path]:
    """Transform a kernel into `folder`. Returns the result, then its support file if it has one."""
    output = folder / f"rewritten{kernel.source.suffix}"
    command = ("transform", kernel.source, "--target", target, "-o", output, "--", f"-I{HERE}")
    report = run(*RECOGNIZE, *command).stderr
    if output.read_bytes() == kernel.source.read_bytes():
        raise BenchError(report.strip())
    return [output, *folder.glob("rewritten.support.c")]
