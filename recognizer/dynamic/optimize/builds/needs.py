"""What rewritten code needs of a build."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from recognizer.dynamic.optimize.commands import Command

HEADING = "# For the loops that recognize has rewritten."
Change = Mapping[Path, str]
"""The new text of some build files."""


@dataclass(frozen=True)
class Needs:
    sources: tuple[Path, ...]
    """Those that hold or include new code. The support file lies beside the first."""
    support: Path | None
    """The support file, unless there is none or the build has it already."""
    compile: tuple[str, ...]
    link: tuple[str, ...]


@dataclass(frozen=True)
class Build:
    """What is known of the project's own build."""

    root: Path
    files: Sequence[Path]
    commands: Sequence[Command]
    invocation: str
    """The user's commands, which may name a makefile or set its variables."""


def text_of(file: Path) -> str:
    return os.fsdecode(file.read_bytes())


def with_block(text: str, lines: Sequence[str]) -> str:
    """The text with these lines at its end, under a heading."""
    if not lines:
        return text
    end = "\r\n" if "\r\n" in text else "\n"
    return text + end * (not text.endswith("\n")) + end.join(["", HEADING, *lines, ""])
