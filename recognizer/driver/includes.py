"""Guessing include folders from the names that files include."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from recognizer.frontend.flags import INCLUDE_FOLDERS, values_of

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*(?:([<"])([^">\r\n]+)|\b[A-Za-z_])', re.M)
_COMPUTED = "<macro>"
_SYSTEM = ("/usr/include", "/usr/local/include")


@dataclass(frozen=True)
class IncludeClosure:
    """What a file includes, directly or not, under any setting of the macros."""

    folders: list[Path]
    """The include folders that had to be guessed."""
    files: set[Path]
    """The headers found beside their includers. No flag can make those names mean other files."""
    names: set[str]
    """The base name of every other header."""

    def has(self, file: Path) -> bool:
        return file in self.files or file.name in self.names

    @property
    def is_open(self) -> bool:
        """Whether some `#include` takes its name from a macro, and so may be any header."""
        return _COMPUTED in self.names


class IncludeGuesser:
    def __init__(
        self,
        files: Iterable[Path],
        flags: Sequence[str],
        may_read: Callable[[Path], bool] = Path.is_file,
    ) -> None:
        self._may_read = may_read
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            self._by_name[file.name].append(file)
        self._given = [Path(folder) for _, folder in values_of(flags, *INCLUDE_FOLDERS)]
        self._included = cache(_included)
        self.reach = cache(self._reach)

    def _reach(self, source: Path) -> IncludeClosure:
        reach, seen = IncludeClosure([], set(), set()), [source.resolve()]
        for file in seen:
            for name, is_quoted in self._included(file):
                places = [*[file.parent] * is_quoted, *self._given, *reach.folders]
                found = next((p / name for p in places if self._may_read(p / name)), None)
                if not found and not is_quoted and any(Path(s, name).exists() for s in _SYSTEM):
                    continue
                if found and found == file.parent / name and is_quoted:
                    reach.files.add(found.resolve())
                else:
                    reach.names.add(Path(name).name)
                if not found and (found := self._nearest(name, seen[0])):
                    reach.folders.append(found.parents[len(Path(name).parts) - 1])
                if found and found.resolve() not in seen:
                    seen.append(found.resolve())
        return reach

    def _nearest(self, name: str, source: Path) -> Path | None:
        """Of the headers that this name could mean, the one nearest to the source."""
        parts = Path(name).parts
        files = (file.resolve() for file in self._by_name.get(Path(name).name, ()))
        named = (file for file in files if file.parts[-len(parts) :] == parts)
        return max(named, key=lambda f: len(os.path.commonpath([f, source])), default=None)


def _included(file: Path) -> list[tuple[str, bool]]:
    """A file that cannot be read is reported when it is parsed."""
    try:
        found = _INCLUDE.findall(file.read_bytes())
    except OSError:
        return []
    return [(os.fsdecode(name) or _COMPUTED, mark == b'"') for mark, name in found]
