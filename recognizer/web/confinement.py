"""Keeping clang to the workspace and the system's headers.

clang gets a virtual file system that holds only those folders. Whatever names another file, in any
way, finds that there is none. Flags could undo that, so only those of known effect are let through.
"""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from recognizer import frontend
from recognizer.base import resources
from recognizer.base.errors import RecognizeError
from recognizer.frontend.flags import INCLUDE_PATHS, Flag, parse_flags, words_of
from recognizer.targets.target import load_target, target_names
from recognizer.targets.toolchain import build_flags
from recognizer.web.workspace import Workspace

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
    """The served folder. The virtual file system maps paths under it to the workspace."""
    system: tuple[Path, ...]

    @property
    def arguments(self) -> tuple[str, ...]:
        return "-ivfsoverlay", os.fspath(self.overlay)

    def checked(self, flags: Sequence[str]) -> tuple[str, ...]:
        """The flags, with their paths relative to the served folder; any that is unsafe raises."""
        kept, refused = self.sifted(flags, self.root)
        for flag in refused:
            why = "it leads outside the served folder" if flag.option in INCLUDE_PATHS else _TAKEN
            raise RecognizeError(f"the page cannot use the flag {flag}: {why}")
        return kept

    def sifted(self, flags: Sequence[str], start: Path) -> tuple[tuple[str, ...], list[Flag]]:
        """Splits flags into the safe and the refused. Relative paths are taken from `start`."""
        kept: list[Flag] = []
        refused: list[Flag] = []
        for flag in parse_flags(flags):
            text, value = "".join(flag.words), flag.value or ""
            # A leading `=` stands for the system root.
            is_path = flag.option in INCLUDE_PATHS and value[:1] not in ("", "-", "=")
            if not text.isprintable():
                refused.append(flag)
            elif is_path and (path := self._within(start / value)):
                kept.append(Flag(flag.option, path))
            else:
                (kept if _HARMLESS.fullmatch(text) else refused).append(flag)
        return words_of(kept), refused

    def _within(self, path: Path) -> str | None:
        """The path if it is allowed. Only its text is tested, so no answer reveals what exists."""
        place = Path(os.path.normpath(path))
        if place.is_relative_to(self.root):
            name = os.fspath(place.relative_to(self.root))
            return f"./{name}" if name[0] in "-=@$" else name
        return os.fspath(place) if any(map(place.is_relative_to, self.system)) else None


def confine(workspace: Workspace, overlay: Path) -> Confinement:
    """Call it before any thread starts: it redirects standard error for a moment."""
    trusted = _trusted_target_flags()
    libraries = [folder for option, folder in trusted if option == "-isystem" and folder]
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
    confinement.checked(words_of(flag for flag in _target_flags() if flag not in trusted))
    return confinement


def _target_flags() -> list[Flag]:
    """The targets' compile flags, with which a rewritten file is parsed again."""
    builds = (build_flags(load_target(name)) for name in target_names())
    return [flag for build in builds for flag in parse_flags(build.compile)]


def _trusted_target_flags() -> list[Flag]:
    """Skips targets that the analysed tree defines, which could make any folder readable."""
    every = resources.folders()
    trusted = tuple(each for each in every.repositories if each.trust != "untrusted")
    resources.adopt(replace(every, repositories=trusted))
    try:
        return _target_flags()
    finally:
        resources.adopt(every)


def _searched_folders() -> list[str]:
    """The include folders that clang searches by default."""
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
