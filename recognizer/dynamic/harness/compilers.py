"""Wrapper scripts for the machine's compilers, which add flags to a build or record it."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from recognizer.base.resources import REPOSITORY
from recognizer.dynamic.harness.building import source_flags
from recognizer.dynamic.harness.program import Instrumented

_NAME = re.compile(r"(\w+-){0,4}(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|c89|c99|gfortran)(-[\d.]+)?")


def shims_in(folder: Path) -> dict[Path, Path]:
    """Each compiler on the path or named by CC or CXX, and where its shim is to lie."""
    places = [Path(each) for each in os.get_exec_path() if os.access(each, os.R_OK)]
    found = [
        file
        for place in places
        for file in place.absolute().glob("*")
        if _NAME.fullmatch(file.name)
    ]
    named = [word for name in ("CC", "CXX") for word in os.environ.get(name, "").split()[:1]]
    found += [file for file in map(Path, named) if file.is_absolute()]
    return {file: folder / file.relative_to("/") for file in found if os.access(file, os.X_OK)}


def write_shims(shims: Mapping[Path, Path], added: Instrumented, link: Sequence[str]) -> None:
    for compiler, shim in shims.items():
        flags = source_flags(added, [os.fspath(compiler)])
        _write(shim, "compiler.sh", compiler, {"@COMPILE@": flags, "@LINK@": link})


def write_recorders(shims: Mapping[Path, Path], log: Path) -> None:
    """Shims that add nothing, and leave each command in the folder `log`."""
    for compiler, shim in shims.items():
        _write(shim, "recorder.sh", compiler, {"@LOG@": [os.fspath(log)]})


def recorded(log: Path) -> Iterator[tuple[str, list[str]]]:
    """The folder and the words of each command, the earliest first."""
    for file in sorted(log.iterdir(), key=lambda each: each.stat().st_mtime_ns):
        fields = iter(os.fsdecode(file.read_bytes()).split("\0")[:-1])
        for count in fields:  # a process number may have come round again
            yield next(fields, ""), list(islice(fields, int(count) + 1))


def _write(shim: Path, script: str, compiler: Path, values: Mapping[str, Sequence[str]]) -> None:
    text = (REPOSITORY / "runtime/harness" / script).read_text("utf-8")
    own = {"@PATH@": [os.pathsep.join(os.get_exec_path())], "@COMPILER@": [os.fspath(compiler)]}
    for name, words in {**own, **values}.items():
        text = text.replace(name, shlex.join(words))
    shim.parent.mkdir(parents=True, exist_ok=True)
    shim.write_bytes(os.fsencode(text))
    shim.chmod(0o755)


def search_path(shims: Mapping[Path, Path]) -> str:
    folders = dict.fromkeys(os.fspath(shim.parent) for shim in shims.values())
    return os.pathsep.join([*folders, *os.get_exec_path()])
