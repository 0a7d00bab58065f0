"""What other files need to know of a function. A summary holds no syntax tree, so it can be cached.

So far it tells where sizes come from and how often things run. All of that is an estimate: it may
decide what is worth rewriting, but never what is legal.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Symbol(NamedTuple):
    """An integer or an array's length, under a name that is the same in every file.

    A `shared` one is a global, or all the fields that have one name. The last four kinds belong to
    the function that is named; `starts` and `slices` are as in `Repeats`.
    """

    kind: Literal["local", "shared", "argument", "result", "starts", "slices"]
    name: str
    position: int = 0
    """An argument's number, or the offset of a local's declaration."""


class Formula(NamedTuple):
    """`trips` marks a loop's count. `setting` is a number that was read from text, as by `atoi`."""

    op: Literal["+", "-", "*", "/", "min", "max", "trips", "setting"]
    args: tuple[Size, ...] = ()


Size = int | Symbol | Formula | None
"""None is a size of which nothing is known."""
FORWARDED = Symbol("argument", "")
"""The integers that the standard library may pass on to a constructor, as `make_unique` does."""


def local_symbol(name: str, file: str, offset: int) -> Symbol:
    return Symbol("local", f"{os.path.realpath(file)} {name}", offset)


def shared_symbol(name: str, is_field: bool) -> Symbol:
    return Symbol("shared", "." * is_field + name.removeprefix("::"))


@dataclass(frozen=True)
class Repeats:
    """The trips of the loops around a call or a loop, within its function."""

    starts: tuple[Size, ...] = ()
    slices: tuple[Size, ...] = ()
    """Of those loops, the ones that hand it another part of their data each time, such as a row."""


@dataclass(frozen=True)
class LoopSummary:
    start: int
    repeats: Repeats
    is_remainder: bool
    """Whether it goes on counting from where the loop before it stopped."""


@dataclass(frozen=True)
class Summary:
    """Of one function, or of the initializers that lie outside all functions."""

    name: str
    """Its Unified Symbol Resolution, which is how clang names a function across files."""
    file: str
    start: int
    end: int
    is_main: bool
    is_public: bool
    flows: tuple[tuple[Symbol, Size], ...]
    """Each value that it assigns, passes or returns."""
    calls: tuple[tuple[str, Repeats], ...]
    loops: tuple[LoopSummary, ...]
