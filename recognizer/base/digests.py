"""Telling whether files are still what a saved result was made from."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from recognizer.base.errors import RecognizeError

Digests = dict[str, str | None]
"""The files that a result rests on, and what each held."""


def digest(texts: Sequence[bytes]) -> str:
    return hashlib.sha256(b"\0".join(texts)).hexdigest()


def digest_of(path: str) -> str | None:
    try:
        return digest([Path(path).read_bytes()])
    except OSError:
        return None


def digests(paths: Iterable[str]) -> Digests:
    return {path: digest_of(path) for path in paths}


def check_unchanged(sources: Mapping[str, str], saved: str | Path, command: str) -> None:
    """For the results that a command has saved about these files."""
    for file, now in digests(sources).items():
        if now != sources[file]:
            state = "has changed since" if now else "is not found from this folder"
            raise RecognizeError(f"{saved}: {file} {state}; run `recognize {command}` again")
