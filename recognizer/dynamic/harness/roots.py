"""Which folders and files a program needs copied."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.dynamic.harness.program import Program

_BUILD_FILES = ("CMakeCache.txt", "Makefile", "build.ninja")
_MOST_FILES, _MOST_BYTES = 5_000, 256 << 20


def roots_of(program: Program) -> list[Path]:
    """The tree, and any build folder outside it that the options name."""
    root = Path(program.root or ".").resolve()
    if not root.is_dir():
        raise RecognizeError(f"{program.root}: No such folder")
    named = paths_in([program.build, program.database or ""]) if program.build else []
    folders = [(each.parent if each.is_file() else each).resolve() for each in named]
    builds = [each for each in folders if any((each / name).exists() for name in _BUILD_FILES)]
    return list(dict.fromkeys([root, *(each for each in builds if is_elsewhere(each, [root]))]))


def paths_in(texts: Iterable[str]) -> list[Path]:
    """The existing files and folders that commands name."""
    words = [word for text in texts for word in (text, *re.split(r"""[\s;&|<>()='"]+""", text))]
    return [Path(word) for word in words if word and os.access(word, os.F_OK)]


def is_elsewhere(path: Path, roots: Iterable[Path]) -> bool:
    return not any(map(path.is_relative_to, roots))


def is_small(entries: Iterable[Path]) -> bool:
    size = 0
    for count, path in enumerate(entries):
        size += path.lstat().st_size if os.access(path, os.F_OK) else 0
        if count > _MOST_FILES or size > _MOST_BYTES:
            return False
    return True
