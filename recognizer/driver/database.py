"""The files and flags in a `compile_commands.json`."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.base.stored import reading_json
from recognizer.base.trust import harmless_parts
from recognizer.frontend.flags import values_of

_WITH_PATH = re.compile(r"(-I|-isystem|-iquote|-idirafter|-isysroot|--sysroot=?)(.*)")
_WITH_FILE = ("-include", "-imacros")
_WITH_WORD = ("-D", "-U", "-x", "-target")
_DROPPED_WITH_WORD = ("-o", "-MF", "-MT", "-MQ", "-Xlinker", "-mllvm", "--param")
_MEANINGFUL = re.compile(
    r"-([DUxfmO].*|std=.*|stdlib=.*|-target=.*|ansi|pthread|nostdinc.*|undef|trigraphs)"
)
_JOINED_FILE = re.compile(r"(-include|-imacros)([^-].*)")
_LONG_FORMS = {
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--include-directory": "-I",
    "--include": "-include",
    "--imacros": "-imacros",
    "--language": "-x",
}
_CXX_COMPILER = re.compile(r"(.*[/-])?(c|g|clang)\+\+(-[\d.]+)?")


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
            file = folder / entry["file"]
            words = entry.get("arguments") or shlex.split(entry.get("command") or "")
            if not isinstance(words, list) or not any(map(str.strip, words)):
                raise RecognizeError(
                    f"{path}: the entry for {entry['file']} has no flags to read; it needs a "
                    "`command` or a list of `arguments` that is not empty"
                )
            found.append((file.resolve(), _with_language(words, file, [*_flags(words, folder)])))
    return found


def _with_language(command: Sequence[str], file: Path, flags: list[str]) -> tuple[str, ...]:
    """A C++ compiler takes a `.c` file for C++."""
    is_cxx = any(map(_CXX_COMPILER.fullmatch, takewhile(lambda w: w[:1] != "-", command)))
    is_implied = is_cxx and file.suffix == ".c" and not any(values_of(flags, "-x"))
    return (*flags, *["-xc++"] * is_implied)


def _flags(command: Sequence[str], folder: Path) -> Iterator[str]:
    words = iter([part for word in _unwrapped(command, folder) for part in _short_form(word)])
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
            place = folder / (found[2] or next(words, ""))
            # After a symbolic link, `..` does not undo the step before it.
            yield os.fspath(place.resolve() if ".." in place.parts else place)
        elif _MEANINGFUL.fullmatch(word):
            yield from harmless_parts(word)


def _short_form(word: str) -> Sequence[str]:
    """`--include=a.h` and `-includea.h` are `-include a.h`, and so on."""
    name, _, value = word.partition("=")
    if joined := _JOINED_FILE.fullmatch(word):
        return joined.groups()
    if name in _LONG_FORMS:
        return [_LONG_FORMS[name], *[value] * bool(value)]
    return [word[1:] if name in ("--std", "--stdlib", "--ansi") else word]


def _unwrapped(command: Sequence[str], folder: Path) -> Iterator[str]:
    """With the preprocessor's flags taken out of `-Xclang` and `-Wp,`."""
    words = _expanded(command, folder, ())
    for word in words:
        if word == "-Xclang":
            inner = next(words, "")
            if inner in (*_WITH_FILE, "-D", "-U", "-I"):
                yield from (inner, *islice(words, 1, 2))
            elif inner.startswith(("-D", "-U", "-I")):
                yield inner
        elif word.startswith("-Wp,"):
            yield from word.split(",")[1:]
        elif word != "-Xpreprocessor":
            yield word


def _expanded(command: Sequence[str], folder: Path, open_files: tuple[str, ...]) -> Iterator[str]:
    """A response file may name another. CMake's maps of modules exist only after a build."""
    for word in command:
        if not word.startswith("@"):
            yield word
        elif word not in open_files and not word.endswith(".modmap"):
            inner = shlex.split(os.fsdecode((folder / word[1:]).read_bytes()))
            yield from _expanded(inner, folder, (*open_files, word))
