"""The user's files: their names, and writing them so that a failure changes none."""

import fcntl
import os
import shutil
import signal
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from recognizer.base.errors import RecognizeError, blamed_on
from recognizer.base.process import STOPS

_DESCRIPTORS = ("/dev", "/dev/fd", "/proc/self/fd")
_MOST_SECONDS_FOR_A_LOCK = 120


def display_path(path: str | Path) -> str:
    """One name for a file: relative if it lies under the working folder."""
    place = Path(path).resolve()
    name = os.fspath(place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place)
    return f"./{name}" if name.startswith("-") else name  # or a compiler would take it for a flag


def folders_above(path: Path) -> list[Path]:
    """The folders from the file's own up to the working folder; none if it lies elsewhere."""
    return [each for each in path.resolve().parents if each.is_relative_to(Path.cwd())]


def check_writable(name: str) -> None:
    """A rename would replace a read-only file. Root may write to any, so the mode counts too."""
    file = Path(name)
    if file.is_file() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
        raise RecognizeError(f"{name}: it is read-only, so nothing was written")


@contextmanager
def locked(names: Iterable[str]) -> Iterator[None]:
    """Makes other runs wait to update these files.

    The locks are on their folders, since a file may not exist yet and is replaced when written.
    """
    with ExitStack() as stack:
        for folder in sorted({Path(name).resolve().parent for name in names}):
            with suppress(OSError):  # a missing folder, or a file system without locks
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                stack.callback(os.close, descriptor)
                _lock(descriptor, folder)
        yield


def _lock(descriptor: int, folder: Path) -> None:
    """The wait is bounded, since the holder may be a script that is waiting for this run."""
    deadline = time.monotonic() + _MOST_SECONDS_FOR_A_LOCK
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.02)
    raise RecognizeError(f"{folder}: another process keeps it locked, so nothing was written")


def write_all(contents: Mapping[str, bytes], originals: Mapping[str, bytes] | None = None) -> None:
    """Write each file beside its place first, and move them all only once that has worked.

    A file among `originals` must still hold what it did when it was read. Ctrl-C waits.
    """
    streams = [name for name in contents if is_stream(name)]
    places = {name: Path(name).resolve() for name in contents if name not in streams}
    read = {Path(name).resolve(): text for name, text in (originals or {}).items()}
    for name in places:
        check_writable(name)
    for name in streams:
        with blamed_on(name), Path(name).open("ab") as stream:
            stream.write(contents[name])
    with ExitStack() as cleanup:
        unmasked = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
        cleanup.callback(signal.pthread_sigmask, signal.SIG_SETMASK, unmasked)
        staged, old = {}, {}
        for name, place in places.items():
            with blamed_on(name):
                staged[name] = _stage(place, contents[name], cleanup)
        for name, place in places.items():
            with blamed_on(name):
                old[name] = place.read_bytes() if place.exists() else None
            if place in read and old[name] != read[place]:
                raise RecognizeError(f"{name}: it changed while it was being rewritten; run again")
        with ExitStack() as undo:
            for name, place in places.items():
                with blamed_on(name):
                    staged[name].replace(place)
                undo.callback(_put_back, place, old[name])
            undo.pop_all()


def is_stream(name: str) -> bool:
    """A device or a pipe cannot be replaced; nor may the file behind `/dev/stdout`."""
    is_special = Path(name).exists() and not Path(name).is_file()
    return is_special or os.fspath(Path(name).parent) in _DESCRIPTORS


def _put_back(place: Path, text: bytes | None) -> None:
    with blamed_on(f"{place}: it keeps its new text"), ExitStack() as cleanup:
        if text is None:
            place.unlink()
        else:
            _stage(place, text, cleanup).replace(place)


def _stage(place: Path, text: bytes, cleanup: ExitStack) -> Path:
    descriptor, name = tempfile.mkstemp(dir=place.parent, prefix=f".{place.name[:50]}.")
    temporary = Path(name)
    cleanup.callback(temporary.unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(descriptor)
    if place.exists():
        with suppress(OSError):  # only root may give a file away, but a member may keep its group
            os.chown(temporary, -1, place.stat().st_gid)
            os.chown(temporary, place.stat().st_uid, -1)
        shutil.copystat(place, temporary)  # the mode, and extended attributes such as an ACL
        os.utime(temporary)
    else:
        os.umask(mask := os.umask(0))
        temporary.chmod(0o666 & ~mask)
    return temporary
