"""Guessing include folders from the names that files include."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*(?:([<"])([^">\r\n]+)|\b[A-Za-z_])', re.M)
_COMPUTED = "<macro>"
_SYSTEM = ("/usr/include", "/usr/local/include")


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
        given = re.findall(r"(?:^|\0)-(?:I|isystem|iquote)\0?([^\0]+)", "\0".join(flags))
        self._given = [Path(each) for each in given]
        self._included = cache(_included)
        self._follow = cache(self._walk)

    def folders_for(self, source: Path) -> list[Path]:
        """Of several headers with one name, the nearest to the source is taken."""
        return self._follow(source)[0]

    def may_include(self, source: Path, file: Path) -> bool:
        """Under any setting of the macros. Only the file's name is compared."""
        return self.may_include_any(source, [file.name])

    def may_include_any(self, source: Path, names: Iterable[str]) -> bool:
        return not self.names_in(source).isdisjoint([*names, _COMPUTED])

    def names_in(self, source: Path) -> set[str]:
        """The last part of each name that the source includes, directly or not."""
        reached = self._follow(source)[1]
        return {Path(name).name for each in reached for name, _ in self._included(each)}

    def _walk(self, source: Path) -> tuple[list[Path], list[Path]]:
        """The folders that had to be guessed, and the files that were reached."""
        folders: list[Path] = []
        seen = [source.resolve()]
        for file in seen:
            for name, is_quoted in self._included(file):
                places = [*[file.parent] * is_quoted, *self._given, *folders]
                found = next((p / name for p in places if self._may_read(p / name)), None)
                is_system = not is_quoted and any(Path(each, name).exists() for each in _SYSTEM)
                if not found and not is_system and (found := self._nearest(name, seen[0])):
                    folders.append(found.parents[len(Path(name).parts) - 1])
                if found and found.resolve() not in seen:
                    seen.append(found.resolve())
        return folders, seen

    def _nearest(self, name: str, source: Path) -> Path | None:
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
