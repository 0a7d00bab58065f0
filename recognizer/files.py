"""The user's files: their names, and writing them so that a failure changes none."""

import os
import shutil
import signal
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from recognizer.errors import RecognizeError
from recognizer.process import STOPS


def shown(path: str | Path) -> str:
    """One name for a file: relative if it lies under the working folder."""
    place = Path(path).resolve()
    name = os.fspath(place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place)
    return f"./{name}" if name.startswith("-") else name  # or a compiler would take it for a flag


def folders_above(path: Path) -> list[Path]:
    """From its own up to the working folder, if it lies under that."""
    return [each for each in path.resolve().parents if each.is_relative_to(Path.cwd())]


def write_all(contents: Mapping[str, bytes], originals: Mapping[str, bytes] | None = None) -> None:
    """Write each file beside its place first, and move them all only once that has worked.

    A file among `originals` must still hold what it did when it was read. Ctrl-C waits.
    """
    staged: dict[Path, Path] = {}
    name = ""
    unmasked = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        for name, text in contents.items():
            place = Path(name).resolve()
            if Path(name).exists() and not Path(name).is_file():
                Path(name).write_bytes(text)  # a device or a pipe cannot be replaced
                continue
            signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
            staged[place] = _stage(place, text)
        for name, text in (originals or {}).items():
            if name in contents and Path(name).read_bytes() != text:
                raise RecognizeError(f"{name}: it changed while it was being rewritten; run again")
        for place, temporary in staged.items():
            temporary.replace(place)
    except OSError as error:
        raise RecognizeError(f"{name}: {error.strerror}") from None
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
        signal.pthread_sigmask(signal.SIG_SETMASK, unmasked)


def _stage(place: Path, text: bytes) -> Path:
    descriptor, name = tempfile.mkstemp(dir=place.parent, prefix=f".{place.name}.")
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(descriptor)
        if place.exists():
            with suppress(OSError):  # only root may give a file away
                os.chown(temporary, place.stat().st_uid, place.stat().st_gid)
            shutil.copymode(place, temporary)
        else:
            os.umask(mask := os.umask(0))
            temporary.chmod(0o666 & ~mask)
    except OSError:
        temporary.unlink()
        raise
    return temporary
