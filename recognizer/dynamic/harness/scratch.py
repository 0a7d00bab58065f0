"""A copy of the user's tree from which no link and no absolute path leads back.

Each file lies at its own absolute path below the scratch folder, so `..` stays in the copy too.
"""

import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

_SYSTEM = tuple(
    Path("/", name)
    for name in ("bin", "dev", "etc", "lib", "lib64", "opt", "proc", "sbin", "sys", "usr")
)
_HISTORIES = (".git", ".hg", ".svn")
_LARGEST_TEXT = 32 << 20


class Scratch:
    def __init__(self, folder: Path, roots: Iterable[Path], others: Mapping[Path, Path]) -> None:
        """Text that names a root will name its copy, and one of the `others` what that maps to."""
        self._folder = folder
        self.top = folder / "tree"
        self._roots = list(roots)
        self._copied: set[Path] = set()
        moved = {name: self.place(root) for root in self._roots for name in _names(root)}
        self._moved = {bytes(old): bytes(new) for old, new in {**moved, **others}.items()}
        self._moved.pop(b"/", None)
        names = b"|".join(map(re.escape, sorted(self._moved, key=len, reverse=True))) or b"(?!)"
        self._paths = re.compile(rb"(?<![\w./])((?:-[A-Za-z]+|file://)?)(%s)(?![\w.+-])" % names)

    def place(self, path: str | Path) -> Path:
        return self.top / Path(path).resolve().relative_to("/")

    def holds(self, path: Path) -> bool:
        """Whether a file has been copied, or a folder with all that matters in it."""
        return path.resolve() in self._copied

    def stands_for(self, path: Path) -> bool:
        """Whether the path leads into the tree."""
        real = path.resolve()
        is_own = any(real.is_relative_to(root) for root in self._roots if root != root.parent)
        return is_own and not real.is_relative_to(self._folder)

    def relocated(self, text: bytes) -> bytes:
        if not any(name in text for name in self._moved):
            return text
        return self._paths.sub(lambda found: found[1] + self._moved[found[2]], text)

    def relocated_word(self, word: str) -> str:
        return os.fsdecode(self.relocated(os.fsencode(word)))

    def restored(self, text: str) -> str:
        """The text with the user's paths for those of the copy."""
        return text.replace(os.fspath(self.top), "")

    def entries(self, tops: Iterable[Path]) -> Iterator[Path]:
        """All that a copy of these needs, with what their links lead to. Folders come first."""
        waiting, seen = [top.resolve() for top in tops], {self._folder}
        while waiting:
            if (path := waiting.pop()) in seen:
                continue
            seen.add(path)
            yield path
            if path.is_symlink():
                target = Path(os.path.realpath(path))
                is_above = any(root.is_relative_to(target) for root in self._roots)
                waiting += [] if is_above or self._is_system(target) else [target]
            elif os.access(path, os.R_OK | os.X_OK) and path.is_dir():
                waiting += filter(_matters, path.iterdir())

    def copy(self, entries: Iterable[Path]) -> None:
        """Times are kept, so that a build redoes only what `write` has changed."""
        latest = time.time() - 1
        for path in entries:
            self._copied.add(path)
            copy = self.place(path.parent) / path.name
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.is_symlink():
                target = Path(os.path.realpath(path))
                copy.symlink_to(target if self._is_system(target) else self._unresolved(target))
            elif not os.access(path, os.R_OK):
                continue
            elif path.is_dir():
                copy.mkdir(exist_ok=True)
            elif path.is_file():
                self._copy_file(path, copy, latest)

    def write(self, path: str | Path, text: bytes) -> None:
        self.place(path).parent.mkdir(parents=True, exist_ok=True)
        self.place(path).write_bytes(self.relocated(text))

    def touch(self, paths: Iterable[Path]) -> None:
        for copy in filter(Path.is_file, map(self.place, paths)):
            copy.touch()

    def relocated_file(self, path: Path) -> Path:
        """One with the same text but for the tree's path, wherever the file lies."""
        if not path.is_file() or path.stat().st_size > _LARGEST_TEXT:
            return path
        self._copy_file(path, self._folder / "input", time.time())
        return self._folder / "input"

    def _copy_file(self, path: Path, copy: Path, latest: float) -> None:
        status = path.stat()
        if status.st_size > _LARGEST_TEXT:
            shutil.copyfile(path, copy)
        else:
            text = path.read_bytes()
            copy.write_bytes(text if b"\0" in text else self.relocated(text))
        copy.chmod(status.st_mode & 0o777 | 0o600)
        os.utime(copy, (min(status.st_mtime, latest),) * 2)

    def _unresolved(self, path: Path) -> Path:
        """As `place`, for the end of a link, which may be part of a loop of links."""
        return self.top / path.relative_to("/")

    def _is_system(self, path: Path) -> bool:
        is_own = any(map(path.is_relative_to, self._roots))
        return not is_own and any(map(path.is_relative_to, _SYSTEM))


def _matters(path: Path) -> bool:
    return path.name not in _HISTORIES and not os.access(path / "pyvenv.cfg", os.F_OK)


def _names(root: Path) -> Iterator[Path]:
    """A build folder may know the tree by the links through which the shell reached it."""
    yield root
    logical = Path(os.environ.get("PWD", "/"))
    yield from (each for each in (logical, *logical.parents) if each.resolve() == root)
