"""The files that the page may read: those under the served folder, and those that it sends."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from recognizer.base.errors import RecognizeError, blamed_on


def served_files(root: Path | None) -> dict[str, Path]:
    """Each file's resolved path, by its name under the root. The root must be resolved already."""
    return dict(_files(root, "", root, (root,))) if root else {}


def _files(
    folder: Path, prefix: str, root: Path, around: tuple[Path, ...]
) -> Iterator[tuple[str, Path]]:
    """Hidden files are left out, and so are links to them, out of the root, or in a circle."""
    entries = []
    with suppress(OSError), os.scandir(folder) as found:
        entries = [entry for entry in found if not entry.name.startswith(".")]
    for entry in entries:
        place = _target(entry, root) if entry.is_symlink() else folder / entry.name
        if place and entry.is_file():
            yield prefix + entry.name, place
        elif place and entry.is_dir() and place not in around:
            yield from _files(place, f"{prefix}{entry.name}/", root, (*around, place))


def _target(link: os.DirEntry[str], root: Path) -> Path | None:
    place = real_path(link)
    if not place or not place.is_relative_to(root):
        return None
    return None if any(part.startswith(".") for part in place.relative_to(root).parts) else place


def real_path(path: os.PathLike[str]) -> Path | None:
    try:  # unless it is strict, `realpath` leaves the links after a broken one unresolved
        return Path(os.path.realpath(path, strict=True))
    except (OSError, ValueError):
        return None


def check_name(name: str) -> None:
    """A name must stay inside its folder, and must not look like an option to a compiler."""
    path = PurePosixPath(name)
    is_plain = name.isprintable() and str(path) == name and name[0] not in "/-@"
    if not is_plain or not path.parts or ".." in path.parts:
        raise RecognizeError(f"{name!r} is not a file name such as src/a.c")


class Workspace:
    """A private folder with a link to each served file, or else the page's own version of it.

    It holds no link to a folder, so no path that stays in it by its spelling can lead out of it.
    """

    def __init__(self, folder: Path, root: Path | None) -> None:
        self.folder = folder
        self.root = root
        self._laid: dict[str, Path | bytes] = {}

    def update(self, sent: Mapping[str, bytes]) -> dict[str, Path]:
        """Brings the folder up to date with the disk and `sent`. Returns each file's real path."""
        for name in sent:
            check_name(name)
        wanted: dict[str, Path | bytes] = {**served_files(self.root), **sent}
        for name in [name for name, old in self._laid.items() if wanted.get(name) != old]:
            self._remove(name)
        for name, content in wanted.items():
            if name not in self._laid:
                self._add(name, content)
        return {n: c if isinstance(c, Path) else self.folder / n for n, c in wanted.items()}

    def _add(self, name: str, content: Path | bytes) -> None:
        place = self.folder / name
        with blamed_on(name):
            place.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                place.symlink_to(content)
            else:
                with place.open("xb") as stream:  # never through a link, into the user's file
                    stream.write(content)
        self._laid[name] = content

    def _remove(self, name: str) -> None:
        del self._laid[name]
        with suppress(OSError):
            (self.folder / name).unlink()
            for parent in Path(name).parents[:-1]:
                (self.folder / parent).rmdir()
