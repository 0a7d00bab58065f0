"""Writing results, so that a failure leaves every file as it was."""

import difflib
import os
import re
import shutil
import signal
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from recognizer.errors import RecognizeError

_STOPS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


def shown(path: str | Path) -> str:
    """One name for a file: relative if it lies under the working folder."""
    place = Path(path).resolve()
    name = os.fspath(place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place)
    return f"./{name}" if name.startswith("-") else name  # or a compiler would take it for a flag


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
            signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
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


def patch(contents: Mapping[str, bytes]) -> tuple[bytes, Path]:
    """From what is on disk to these contents, and the folder in which `git apply` takes it."""
    places = {Path(name).resolve(): text for name, text in contents.items()}
    changed = {p: t for p, t in places.items() if not p.exists() or p.read_bytes() != t}
    base = Path(os.path.commonpath([Path.cwd(), *changed]))
    return b"".join(_diff(place, base, text) for place, text in changed.items()), base


def _diff(place: Path, base: Path, new: bytes) -> bytes:
    exists = place.exists()
    old = place.read_bytes() if exists else b""
    name = os.fsencode(place.relative_to(base))
    before = _label(b"a/" + name) if exists else b"/dev/null"
    after = _label(b"b/" + name)
    lines = difflib.diff_bytes(difflib.unified_diff, _lines(old), _lines(new), before, after)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def _label(name: bytes) -> bytes:
    """A file's name as git writes it in a patch."""
    escaped = re.sub(rb'[\0-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], name)
    return b'"%s"' % escaped if escaped != name else name + b"\t" * (b" " in name)


def _lines(text: bytes) -> list[bytes]:
    *whole, rest = text.split(b"\n")
    return [line + b"\n" for line in whole] + [rest] * bool(rest)
