"""Detects that a run in the copy changed the user's own files, as by a path that it computed."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from recognizer.base.files import display_path
from recognizer.base.wording import few

_MOST_NAMED = 10
_OWN_OUTPUTS = (1, 2)
_Stamps = Mapping[Path, tuple[int, int]]


def stamps(paths: Iterable[Path]) -> _Stamps:
    """The time and the size of each file, but for any that takes this tool's own output."""
    own, found = list[os.stat_result](), {}
    for descriptor in _OWN_OUTPUTS:
        with suppress(OSError):
            own.append(os.fstat(descriptor))
    for path in paths:
        with suppress(OSError):
            status = path.lstat()
            is_own = any(os.path.samestat(status, each) for each in own)
            if not is_own and not stat.S_ISDIR(status.st_mode):
                found[path] = status.st_mtime_ns, status.st_size
    return found


def notes_on(before: _Stamps, after: _Stamps) -> Iterator[str]:
    changed = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    if changed:
        names = few([display_path(path) for path in changed], _MOST_NAMED)
        yield f"your own files changed while the copy was built and run: {names}"
