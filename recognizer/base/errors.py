"""The one exception that users see."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class RecognizeError(Exception):
    """Bad input or a missing tool. The message is complete, and names the file and line if any."""


@contextmanager
def blamed_on(subject: str | Path | None = None) -> Iterator[None]:
    """Reports an `OSError` in the block as a fault of this, or else of the file that it names."""
    try:
        yield
    except OSError as error:
        place = subject or error.filename
        raise RecognizeError(f"{place}: " * bool(place) + f"{error.strerror or error}") from None


def unknown_name(kind: str, name: str, known: Iterable[str]) -> RecognizeError:
    """The error for a misspelled goal, target or the like, suggesting the nearest one."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1, cutoff=0.4)
    hint = f"; did you mean '{nearest[0]}'?" if nearest else "."
    return RecognizeError(f"unknown {kind} '{name}'{hint} The choices are {', '.join(choices)}.")
