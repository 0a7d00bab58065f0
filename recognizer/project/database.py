"""The files and flags in a `compile_commands.json`."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from recognizer.errors import RecognizeError
from recognizer.stored import reading_json
from recognizer.trust import harmless_parts

_WITH_PATH = re.compile(r"(-I|-isystem|-iquote|-idirafter|-isysroot|--sysroot=?)(.*)")
_WITH_FILE = ("-include", "-imacros")
_WITH_WORD = ("-D", "-U", "-x", "-target")
_DROPPED_WITH_WORD = ("-o", "-MF", "-MT", "-MQ", "-Xclang", "-Xlinker", "-mllvm", "--param")
_MEANINGFUL = re.compile(r"-([DUxfmO].*|std=.*|stdlib=.*|-target=.*|Wp,.*|ansi|pthread|nostdinc.*)")


def read_database(place: str) -> list[tuple[Path, tuple[str, ...]]]:
    """Each file, with the flags that bear on its meaning. `place` is the database or its folder."""
    path = Path(place, "compile_commands.json") if Path(place).is_dir() else Path(place)
    if not path.exists():
        raise RecognizeError(
            f"{path}: No such file; `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` writes one, "
            "and so does `bear -- make`"
        )
    found = []
    with reading_json(path, "a compile database") as entries:
        for entry in entries:
            folder = path.resolve().parent / entry["directory"]
            words = entry.get("arguments") or shlex.split(entry["command"])
            found.append(((folder / entry["file"]).resolve(), tuple(_flags(words, folder))))
    return found


def _flags(command: Sequence[str], folder: Path) -> Iterator[str]:
    words = iter(_expanded(command, folder))
    for word in words:
        if word in _DROPPED_WITH_WORD:
            next(words, None)
        elif word in _WITH_WORD:
            yield from (word, next(words, ""))
        elif word in _WITH_FILE:
            name = next(words, "")  # it may also lie on the include path
            yield from (word, os.fspath(folder / name) if (folder / name).exists() else name)
        elif found := _WITH_PATH.fullmatch(word):
            yield found[1].rstrip("=")
            yield os.path.normpath(folder / (found[2] or next(words, "")))
        elif _MEANINGFUL.fullmatch(word):
            yield from harmless_parts(word)


def _expanded(command: Sequence[str], folder: Path) -> Iterator[str]:
    for word in command:
        is_file = word.startswith("@")
        yield from shlex.split((folder / word[1:]).read_text()) if is_file else (word,)
