"""Making the paths in commands, flags and the environment lead to the copy, not to the tree."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from recognizer.dynamic.harness.scratch import Scratch
from recognizer.frontend.flags import parse_flags

_PATH = re.compile(
    r"""(?<![\w./~}*)-])((?:-[A-Za-z]+)?)((?:~|\$HOME|\$\{HOME\})?/[^\s;&|<>()='":,]*)"""
)
_HOME = re.compile(r"^(~|\$HOME|\$\{HOME\})")
_DEVICES = ("/dev/", "/proc/")
_NAMES_NO_PATH = ("-D", "-U", "-l", "-x")
_PATH_IN_FLAG = re.compile(
    r"(@|-[IBLT]|-i(?:quote|system|dirafter|nclude)|--?(?:sysroot|specs|version-script)=|)(.*)",
    re.S,
)


def in_command(command: str, scratch: Scratch) -> str:
    """However the text spells the tree: by its own path, from the home folder or through a link."""
    moved = scratch.relocated_word(command)
    return _PATH.sub(lambda found: found[1] + _redirected(found[2], scratch), moved)


def in_value(value: str, scratch: Scratch) -> str:
    """For a path or a list of them. What the copy lacks, such as a virtual environment, stays."""

    def moved(part: str) -> str:
        new = in_command(part, scratch)
        return part if _exists(part) and not _exists(new) else new

    return ":".join(map(moved, value.split(":")))


def in_flags(flags: Sequence[str], scratch: Scratch) -> Iterator[str]:
    """For a compiler that runs in the copy. What has not been copied is read where it lies."""

    def moved(word: str) -> str:
        prefix, path = map(str, _PATH_IN_FLAG.findall(word)[0])
        if not _exists(path):
            return in_command(word, scratch)
        is_copied = scratch.holds(Path(path))
        return prefix + os.fspath(scratch.place(path) if is_copied else Path(path).absolute())

    for flag in parse_flags(flags):
        if flag.option in _NAMES_NO_PATH:
            yield from flag.words
        elif flag.option.startswith("-W"):
            yield ",".join(map(moved, flag.option.split(",")))
        else:
            yield from map(moved, flag.words)


def _redirected(text: str, scratch: Scratch) -> str:
    """Only the part that leads into the tree is replaced, as the rest may be the shell's."""
    if text.startswith(_DEVICES):
        return text
    parts = _HOME.sub(lambda _: os.path.expanduser("~"), text).split("/")  # noqa: PTH111
    prefixes = ("/".join(parts[: count + 1]) or "/" for count in range(len(parts)))
    heads = list(takewhile(_exists, prefixes))
    for count, head in enumerate(heads, 1):
        if scratch.stands_for(Path(head)) and scratch.place(heads[-1]).exists():
            return "/".join([os.fspath(scratch.place(head)), *parts[count:]])
    return text


def _exists(path: str) -> bool:
    return os.access(path, os.F_OK)
