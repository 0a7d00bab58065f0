"""Keeping clang to the workspace and the system's headers.

clang gets a virtual file system that holds only those folders. Whatever names another file, in any
way, finds that there is none. Flags could undo that, so only those of known effect are let through.
"""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from recognizer import frontend
from recognizer.base import resources
from recognizer.base.errors import RecognizeError
from recognizer.targets.target import load_target, target_names
from recognizer.targets.toolchain import build_flags
from recognizer.web.workspace import Workspace

_WITH_PATH = re.compile(r"(-I|-isystem|-iquote|-idirafter|-include|-imacros)([^-=].*)")
_WITH_VALUE = re.compile(r"-(I|isystem|iquote|idirafter|include|imacros|D|U|x)")
_HARMLESS = re.compile(
    r"""-[DU][A-Za-z_].* | -std=[\w+:]+ | -x(c|c\+\+) | -O\w* | -g\d? | -W[\w=+-]+ | -w | -l\w+
    | -ansi | -pedantic(-errors)? | -pthread
    | -m(arch|tune|cpu|fpu|float-abi)=[\w.+-]+ | -m(32|64)
    | -m(no-)?(avx\w*|s?sse[\d.]*|fma|f16c|bmi2?|popcnt)
    | -f(no-)?(openmp|fast-math|finite-math-only|math-errno|(un)?signed-char|wrapv|strict-aliasing
              |exceptions|rtti|common|permissive|builtin|PI[CE]|pi[ce]|unroll-loops)""",
    re.VERBOSE,
)
_TAKEN = "it takes -D, -U, -I, -include, -std, -x and the usual -O, -W, -f and -m flags"
_SEARCHED = re.compile(r"^ (/.*?)(?: \(framework directory\))?$", re.M)


@dataclass(frozen=True)
class Confinement:
    overlay: Path
    root: Path
    """The served folder, which stands for the workspace in a path."""
    system: tuple[Path, ...]

    @property
    def arguments(self) -> tuple[str, ...]:
        return "-ivfsoverlay", os.fspath(self.overlay)

    def checked(self, flags: Sequence[str]) -> tuple[str, ...]:
        """The flags, with their paths relative to the served folder; any that is unsafe raises."""
        kept, refused = self.sifted(flags, self.root)
        for flag in refused:
            why = "it leads outside the served folder" if _WITH_PATH.fullmatch(flag) else _TAKEN
            raise RecognizeError(f"the page cannot use the flag {flag}: {why}")
        return kept

    def sifted(self, flags: Sequence[str], start: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The safe flags and the others. Their paths are taken from `start`."""
        kept: list[str] = []
        refused: list[str] = []
        for flag in _joined(flags):
            found = _WITH_PATH.fullmatch(flag)
            if not flag.isprintable():
                refused.append(ascii(flag))
            elif found and (path := self._within(start / found[2])):
                kept += [f"-I{path}"] if found[1] == "-I" else [found[1], path]
            else:
                (kept if _HARMLESS.fullmatch(flag) else refused).append(flag)
        return tuple(kept), tuple(refused)

    def _within(self, path: Path) -> str | None:
        """By its spelling alone, so that the answer says nothing of what exists."""
        place = Path(os.path.normpath(path))
        if place.is_relative_to(self.root):
            name = os.fspath(place.relative_to(self.root))
            return f"./{name}" if name[0] in "-=@$" else name
        return os.fspath(place) if any(map(place.is_relative_to, self.system)) else None


def confine(workspace: Workspace, overlay: Path) -> Confinement:
    """Call it before any thread starts: it borrows standard error."""
    trusted = _trusted_target_flags()
    libraries = [flag.removeprefix("-isystem") for flag in trusted if flag.startswith("-isystem")]
    folders = {
        spelling: os.path.realpath(each)
        for each in (*_searched_folders(), *libraries)
        for spelling in (os.path.normpath(each), os.path.realpath(each))
    }
    system = tuple(map(Path, folders))
    root = workspace.root or workspace.folder
    folders |= dict.fromkeys(map(os.fspath, (workspace.folder, root)), os.fspath(workspace.folder))
    roots = [
        {"type": "directory-remap", "name": name, "external-contents": real}
        for name, real in folders.items()
    ]
    # With external names, whatever reads a header again gets its path without any `..`.
    settings = {"version": 0, "redirecting-with": "redirect-only", "use-external-names": True}
    overlay.write_text(json.dumps({**settings, "roots": roots}, ensure_ascii=False), "utf-8")
    confinement = Confinement(overlay, root, system)
    confinement.checked([flag for flag in _target_flags() if flag not in trusted])
    return confinement


def _target_flags() -> list[str]:
    """Those with which a result is parsed again."""
    builds = (build_flags(load_target(name)) for name in target_names())
    return [flag for build in builds for flag in _joined(build.compile)]


def _trusted_target_flags() -> list[str]:
    """A target that the analysed tree describes must not open a folder to that tree."""
    every = resources.folders()
    trusted = tuple(each for each in every.repositories if each.trust != "untrusted")
    resources.adopt(replace(every, repositories=trusted))
    try:
        return _target_flags()
    finally:
        resources.adopt(every)


def _searched_folders() -> list[str]:
    """Those that clang searches by itself."""
    with tempfile.TemporaryFile() as said:
        saved = os.dup(2)
        os.dup2(said.fileno(), 2)
        try:
            frontend.errors_in("empty.cpp", b"", ["-v"])
            frontend.errors_in("empty.c", b"", ["-v"])
        finally:
            os.dup2(saved, 2)
            os.close(saved)
        said.seek(0)
        return _SEARCHED.findall(os.fsdecode(said.read()))


def _joined(flags: Sequence[str]) -> Iterator[str]:
    """Each flag as one word with its value."""
    words = iter(flags)
    for word in words:
        yield word + next(words, "") if _WITH_VALUE.fullmatch(word) else word
