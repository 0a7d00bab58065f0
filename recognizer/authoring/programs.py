"""Building a program and running it, with every threshold at zero."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from recognizer.base.resources import CASES
from recognizer.dynamic.harness.building import compiler_for
from recognizer.dynamic.harness.processes import Launcher
from recognizer.frontend import is_cxx

TIME_LIMIT = 120.0
_SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_SETTINGS = {"RECOGNIZE_MIN_WORK": "0", "RECOGNIZE_LOG": "1", "ASAN_OPTIONS": "detect_leaks=0"}
_SHOWN = 3000


class Failed(AssertionError):
    """A case does not behave as its comments say."""


@dataclass(frozen=True)
class Run:
    output: str
    log: str

    @property
    def paths(self) -> list[str]:
        """Where each logged call went: a library's routine, or `loop`."""
        return re.findall(r"^recognize: .* -> (\w+)", self.log, re.M)

    @property
    def regions_reached(self) -> set[int]:
        return {int(number) for number in re.findall(r"^reached (\d+)$", self.log, re.M)}


def build(
    sources: Sequence[str | Path],
    program: Path,
    flags: Sequence[str] = (),
    link: Sequence[str] = (),
    sanitize: bool = True,
    kernel_compiler: Sequence[str] = (),
) -> Path:
    """Without their own compiler, kernels are built as C++, for a stand-in of the device."""
    command = [*compiler_for(is_cxx(str(sources[0]), ())), "-O1", *_SANITIZERS * sanitize]
    command += [*flags, f"-I{CASES}"]
    for source in map(str, sources):
        if not source.endswith(".cu"):
            command.append(source)
        elif kernel_compiler:
            _compile([*kernel_compiler, "-c", source, "-o", f"{source}.o"], program)
            command.append(f"{source}.o")
        else:
            command += ["-x", "c++", source, "-x", "none"]
    _compile([*command, "-o", str(program), *map(str, link), "-lm"], program)
    return program


def compile_object(source: Path, result: Path) -> Path:
    _compile([*compiler_for(False), "-O1", "-c", str(source), "-o", str(result)], result)
    return result


def _compile(command: Sequence[str], program: Path) -> None:
    launcher = Launcher("build", Path.cwd(), os.environ, 5 * TIME_LIMIT, False)
    _captured(launcher, command, program)


def run(program: Path, time_limit: float = TIME_LIMIT, **environment: str) -> Run:
    variables = {**os.environ, **_SETTINGS, **environment}
    return _captured(Launcher("run", Path.cwd(), variables, time_limit, False), [program], program)


def _captured(launcher: Launcher, command: Sequence[str | Path], program: Path) -> Run:
    """The two streams are kept in files beside the program."""
    streams = [Path(f"{program}.{name}") for name in ("out", "log")]
    script = 'out=$1 log=$2; shift 2; exec "$@" >"$out" 2>"$log"'
    trouble = launcher.run(["/bin/sh", "-c", script, "sh", *map(str, [*streams, *command])])
    if trouble and trouble.kind == "interrupt":
        raise KeyboardInterrupt
    done = Run(*(each.read_text("utf-8", "replace") for each in streams))
    if trouble:
        said = done.log[:_SHOWN] if trouble.stage == "build" else done.log[-_SHOWN:]
        raise Failed(f"{trouble.message}\n{said}".rstrip())
    return done
