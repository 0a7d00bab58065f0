"""What to build and run, and what came of it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from recognizer.driver.project import Input, Project

TIME_LIMIT = 300.0


@dataclass(frozen=True, kw_only=True)
class Program:
    """The user's program. Without `build`, its inputs are compiled and linked to `a.out`."""

    inputs: tuple[Input, ...]
    project: Project | None = None
    """What the inputs are part of, for a command that rewrites headers too."""
    build: str | None = None
    run: str | None = None
    arguments: tuple[str, ...] = ()
    stdin: str | None = None
    link: tuple[str, ...] = ()
    root: str | None = None
    """The tree to copy, if not the working folder."""
    database: str | None = None
    time_limit: float = TIME_LIMIT
    shows_output: bool = False
    raises_on_interrupt: bool = False
    """Whether Ctrl-C raises `KeyboardInterrupt`, where it otherwise ends only a build or a run."""
    environment: Mapping[str, str] = field(default_factory=os.environ.copy)
    """The user's own, before worker processes add to it."""


@dataclass(frozen=True, kw_only=True)
class Instrumented:
    """How the copy differs from the user's tree."""

    files: Mapping[str, bytes]
    """The new contents of some of the user's files."""
    support: Mapping[str, bytes] = field(default_factory=dict)
    """Files that every link can draw on, by name. They may include "recognize_shared.h"."""
    compile: tuple[str, ...] = ()
    for_gcc: tuple[str, ...] = ()
    for_clang: tuple[str, ...] = ()
    """More flags for one family of compilers. The support is built without them."""
    for_support: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    kernel_compiler: tuple[str, ...] = ()
    """The command that builds the `.cu` files among the support."""
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Trouble:
    """Why a build or a run did not end well."""

    stage: Literal["build", "run"]
    kind: Literal["exit", "crash", "time-limit", "interrupt"]
    message: str
    output: str
    """The lines of its output that tell most."""

    def __str__(self) -> str:
        lines = [f"    {line}" for line in self.output.splitlines()]
        return "\n".join([self.message + "; it printed:" * bool(lines), *lines])


@dataclass(frozen=True)
class Run:
    data: Mapping[str, bytes]
    """Each file that the program mapped with `recognize_shared`, however it ended."""
    seconds: float
    trouble: Trouble | None
    notes: tuple[str, ...] = ()
