"""New contents as a patch for `git apply`."""

import difflib
import os
import re
from collections.abc import Mapping
from pathlib import Path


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
