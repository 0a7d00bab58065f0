"""Standard output and standard error that may be full or closed."""

import io
import os
import select
import sys
from typing import Any

import click


class _Stream(io.FileIO):
    """After a failed write it drops the rest, so that the flush at exit does not fail again."""

    _has_failed = False

    def write(self, data: Any) -> int:
        try:
            while not self._has_failed:
                if (count := super().write(data)) is not None:
                    return count
                select.select([], [self], [])  # the caller has made it non-blocking
        except OSError as error:
            self._has_failed = True
            if self.fileno() == 1:  # a lost message is no reason to stop, but a lost result is
                _stop(error)
        return len(data)


def _stop(error: OSError) -> None:
    """A reader that has seen enough, such as `head`, needs no message."""
    if not isinstance(error, BrokenPipeError):
        click.echo(f"recognize: error: standard output: {error.strerror}", err=True)
    sys.exit(2)


def guard_streams() -> None:
    # The next file to be opened would take the number of a closed stream, and get its text.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, sys.stderr = _guarded(1, sys.stdout), _guarded(2, sys.stderr)


def _guarded(descriptor: int, usual: object) -> io.TextIOWrapper:
    return io.TextIOWrapper(
        io.BufferedWriter(_Stream(descriptor, "w", closefd=False)),
        getattr(usual, "encoding", None),
        errors="backslashreplace",  # names may be in any encoding
        line_buffering=True,
    )
